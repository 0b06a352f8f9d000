using System;
using System.Text;
using Bt;

// Answers as the conformance scenario says, and writes a line for each call of an action.
class Script : SentryTree.IHost
{
    public int Tick;
    public StringBuilder Calls = new StringBuilder();
    public Action Mischief;

    public void Prepare(SentryTree.Agent agent)
    {
        Tick++;
        if (Tick == 6 || Tick == 10) agent.RaiseHit();
        if (Tick == 12) agent.Health = 10;
    }

    public bool Look(Call call, float range, ref Handle? found)
    {
        found = range == 6 && Tick >= 4 && Tick < 10 ? new Handle(7) : (Handle?)null;
        return found != null;
    }

    public float DistanceTo(Call call, Handle who) => Tick < 8 ? 9 : 1.5f;
    public SentryTree.Stance Mood(Call call) => SentryTree.Stance.Alert;
    public string Cry(Call call) => "Halt! 止まれ";

    public Status Patrol(Call call, Vec3 to, Duration pause, ref int steps)
    {
        Mischief?.Invoke();
        steps++;
        Begin(call)?.Append($"patrol {Bits(to.X)} {Bits(to.Y)} {Bits(to.Z)} {pause.Nanoseconds} {steps}\n");
        return Status.Running;
    }

    public Status Chase(Call call, Handle who, float speed)
    {
        Begin(call)?.Append($"chase {who.Bits} {Bits(speed)}\n");
        return Status.Running;
    }

    public Status Strike(Call call, SentryTree.Stance stance, string cry, bool isCritical, int damage)
    {
        Begin(call)?.Append($"strike {(int)stance} {cry} {(isCritical ? 1 : 0)} {damage}\n");
        return Status.Success;
    }

    public Status Flinch(Call call, Handle? by)
    {
        Begin(call)?.Append($"flinch {by?.Bits.ToString() ?? "none"}\n");
        return Status.Success;
    }

    public void HaltPatrol(Call call, ref int steps) => Calls?.Append($"{call.Now.Nanoseconds} halt patrol {steps}\n");
    public void HaltChase(Call call) => Calls?.Append($"{call.Now.Nanoseconds} halt chase\n");
    public void HaltStrike(Call call) => throw new InvalidOperationException();
    public void HaltFlinch(Call call) => throw new InvalidOperationException();

    StringBuilder Begin(Call call) => Calls?.Append($"{call.Now.Nanoseconds} {(call.IsStart ? "start" : "tick")} ");
    static string Bits(float value) => BitConverter.ToUInt32(BitConverter.GetBytes(value), 0).ToString("x");
}
