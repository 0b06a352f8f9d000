using System;
using Bt;

/// <summary>A slayer patrols a field until it has hunted down every enemy in it. An enemy's handle is its index.</summary>
sealed class Slayer : SlayerTree.IHost
{
    static readonly Vec3[] Waypoints = { At(3, 2), At(14, 2), At(22, 8), At(4, 9) };
    static readonly Vec3[] Enemies = { At(20, 1), At(27, 9), At(9, 11) };

    readonly int[] health = { 3, 2, 3 };
    Vec3 position = Waypoints[0];
    int nextWaypoint = 1;

    static void Main()
    {
        Slayer slayer = new Slayer();
        using (SlayerTree.Agent agent = new SlayerTree.Agent(slayer, seed: 1))
        {
            while (Array.Exists(slayer.health, left => left > 0) || agent.Target != null) agent.Tick(TimeSpan.FromMilliseconds(50));
            Console.WriteLine($"All {Enemies.Length} enemies are slain after {agent.Clock}.");
        }
    }

    public bool FindEnemy(Call call, float range, ref Handle? found)
    {
        found = null;
        for (ulong index = 0; index < (ulong)Enemies.Length; index++)
        {
            Handle who = new Handle(index);
            if (!IsAlive(call, who) || !InRange(call, who, range)) continue;
            range = DistanceTo(Enemies[index]);
            found = who;
        }
        return found != null;
    }

    public bool IsAlive(Call call, Handle who) => health[who.Bits] > 0;

    public bool InRange(Call call, Handle who, float range) => DistanceTo(Enemies[who.Bits]) <= range;

    public Status WalkToWaypoint(Call call, float speed)
    {
        if (!MoveTo(Waypoints[nextWaypoint], speed * call.Dt.Seconds)) return Status.Running;
        nextWaypoint = (nextWaypoint + 1) % Waypoints.Length;
        return Status.Success;
    }

    public Status RunTo(Call call, Handle who, float speed)
    {
        MoveTo(Enemies[who.Bits], speed * call.Dt.Seconds);
        return Status.Running;
    }

    public Status Strike(Call call, Handle who)
    {
        Console.WriteLine($"The slayer {(--health[who.Bits] > 0 ? "strikes" : "slays")} enemy {who.Bits}.");
        return Status.Success;
    }

    public void HaltWalkToWaypoint(Call call) { }

    public void HaltRunTo(Call call) { }

    public void HaltStrike(Call call) { }

    static Vec3 At(float x, float y) => new Vec3(x, y, 0);

    float DistanceTo(Vec3 goal) => (float)Math.Sqrt(Math.Pow(goal.X - position.X, 2) + Math.Pow(goal.Y - position.Y, 2));

    /// <summary>Says whether it has arrived.</summary>
    bool MoveTo(Vec3 goal, float step)
    {
        float distance = DistanceTo(goal), share = distance > step ? step / distance : 1;
        position = At(position.X + (goal.X - position.X) * share, position.Y + (goal.Y - position.Y) * share);
        return distance <= step;
    }
}
