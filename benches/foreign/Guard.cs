using System;
using System.Diagnostics;
using System.Linq;
using Bt;

/// <summary>The <c>guard</c> workload through C#, with 1,000 agents: as a crowd, one at a time, and by hand.</summary>
sealed class Guard : GuardTree.IHost
{
    const int Agents = 1000, WarmFrames = 512, Frames = 500, Turns = 9;
    static readonly Duration Dt = TimeSpan.FromMilliseconds(1);

    readonly int[] x = new int[Agents], dist = new int[Agents];
    readonly uint[] effects = new uint[Agents];
    readonly Action tick;

    Guard(string way)
    {
        Crowd crowd = new Crowd(GuardTree.Program, this);
        Agent[] agents = new Agent[Agents];
        for (uint index = 0; index < Agents; index++)
        {
            uint bits = (index + 1) * 0x9e3779b9;
            x[index] = (int)(((bits ^ bits >> 15) * 0x85ebca6b >> 8) % 1024);
            crowd.Spawn();
            agents[index] = new GuardTree.Agent(this, key: index);
        }
        if (way == "crowd") tick = () => crowd.Tick(Dt);
        else if (way == "single") tick = () => { foreach (Agent agent in agents) agent.Tick(Dt); };
        else tick = () => { for (uint key = 0; key < Agents; key++) Keep(key, dist[key] < 64 ? 0u : dist[key] < 256 ? 1u : 2u); };
    }

    static void Main()
    {
        string runtime = Type.GetType("Mono.Runtime") == null ? ".NET" : "Mono";
        string[] ways = { "crowd", "single", "hand" };
        Guard[] guards = Array.ConvertAll(ways, way => new Guard(way));
        foreach (Guard guard in guards) guard.Run(WarmFrames);
        uint[] checksums = Array.ConvertAll(guards, guard => guard.effects.Aggregate(0u, (sum, each) => sum * 0x01000193 ^ each));

        double[][] times = Array.ConvertAll(ways, way => new double[Turns]);
        long[] garbage = new long[ways.Length];
        for (int turn = 0; turn < Turns * ways.Length; turn++)
        {
            int way = turn % ways.Length;
            long start = Stopwatch.GetTimestamp(), allocated = GC.GetAllocatedBytesForCurrentThread();
            guards[way].Run(Frames);
            garbage[way] += GC.GetAllocatedBytesForCurrentThread() - allocated;
            times[way][turn / ways.Length] = (Stopwatch.GetTimestamp() - start) * 1e9 / Stopwatch.Frequency / Frames / Agents;
        }
        for (int way = 0; way < ways.Length; way++)
        {
            Array.Sort(times[way]);
            Console.WriteLine($"  {runtime + ", " + ways[way],-22} {times[way][Turns / 2],9:F2} {"",12}  {checksums[way]:x8}  {garbage[way]} bytes of garbage");
        }
    }

    public bool IsNear(Call call) => dist[call.Key] < 64;
    public bool IsSeen(Call call) => dist[call.Key] < 256;
    public Status Flee(Call call) => Keep(call.Key, 0);
    public Status Chase(Call call) => Keep(call.Key, 1);
    public Status Patrol(Call call) => Keep(call.Key, 2);
    public void HaltFlee(Call call) { }
    public void HaltChase(Call call) { }
    public void HaltPatrol(Call call) { }

    Status Keep(ulong key, uint k)
    {
        effects[key] = effects[key] * 31 + k + 1;
        return Status.Running;
    }

    void Run(int frames)
    {
        for (int frame = 0; frame < frames; frame++)
        {
            for (int index = 0; index < Agents; index++)
            {
                x[index] = (x[index] + index % 4 + 1) & 1023;
                dist[index] = Math.Abs(x[index] - 512);
            }
            tick();
        }
    }
}
