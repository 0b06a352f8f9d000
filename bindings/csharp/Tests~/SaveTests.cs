using System;
using System.IO;
using System.Linq;
using Bt;

// The tests of rollback, and of saves that come from elsewhere: an earlier release, another version of the program, or a forger.
static partial class Tests
{
    const string Fixtures = "../../vm/tests/fixtures/";

    public static void StoredSavesOfEveryFormatGoOnAsTheyDid()
    {
        string[] checksums = File.ReadAllLines(Fixtures + "v1/trace.txt").Select(line => line.Split(' ')[1]).ToArray();
        foreach (string format in new[] { "v1/", "v2/" })
        {
            var host = new Keeper();
            Agent agent = RestoreEverything(host).Agent(File.ReadAllBytes(Fixtures + format + "agent.save"), out Report report);
            Crowd crowd = RestoreEverything(host).Crowd(File.ReadAllBytes(Fixtures + format + "crowd.save"), out report);
            Equal(true, agent.Save().SequenceEqual(File.ReadAllBytes(Fixtures + "v2/agent.save")));
            Equal(true, crowd.Save().SequenceEqual(File.ReadAllBytes(Fixtures + "v2/crowd.save")));
            for (int tick = 4; tick < 12; tick++)
            {
                host.WorkSucceeds = tick % 3 == 2;
                agent.Tick(Dt);
                Equal(checksums[tick], $"{agent.Checksum():x16}");
            }
        }
    }

    public static void SlotsHaltsRollbackAndChecksumsMakeNoGarbage()
    {
        var host = new Keeper { Calls = null };
        var crowd = new Crowd(KeeperTree.Program, host);
        Agent member = crowd.Spawn();
        member.Attach("job", new JobTree.Agent(host));
        Crowd earlier = crowd.Snapshot();
        Agent lone = member.Snapshot();
        Func<long> round = () =>
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int repeat = 0; repeat < 1000; repeat++)
            {
                crowd.CopyFrom(earlier);
                crowd.Tick(Dt);
                lone.CopyFrom(member);
                member.Halt();
                if (lone.Checksum() == member.Checksum() || crowd.Checksum() == host.Group.Checksum()) throw new Exception("the halt changed nothing");
            }
            return GC.GetAllocatedBytesForCurrentThread() - before;
        };
        round();
        Equal(0, round());
    }

    public static void AnAgentKeepsItsSeedThroughSavesAndCopies()
    {
        var host = new Keeper();
        Func<ulong, Agent> make = seed => new KeeperTree.Agent(host, seed);
        Agent reset = make(1), copy = make(2);
        reset.Reset(7);
        copy.CopyFrom(make(7));
        foreach (Agent agent in new[] { reset, copy, make(7).Snapshot() }) Equal(true, agent.Save().SequenceEqual(make(7).Save()));
        Equal(false, make(7).Save().SequenceEqual(make(8).Save()));
    }

    [Only(WithoutLibrary = true)]
    public static void ASaveOfAnotherVersionIsRefusedUnlessTheGameAsksToStartAfresh()
    {
        var host = new Keeper();
        var restore = new Restore(KeeperPatchedTree.Program, host) { Handles = saved => new Handle(saved.Bits + 100) };
        byte[] save = BusyKeeper(host).Save();
        BtException refusal = Throws<BtException>(() => restore.Agent(save, out _));
        Equal("WrongProgram True", $"{refusal.Kind} {refusal.Message.Contains("another version") && refusal.Message.Contains("MayStartAfresh")}");

        restore.MayStartAfresh = true;
        var agent = new KeeperPatchedTree.Agent(restore.Agent(save, out Report report));
        Equal("5 #107 30 Angry Angry new 0 0.1s False", $"{agent.Armor} {agent.Post} {agent.Health} {agent.Mood} {agent.OtherMood} {agent.Word} {agent.Weight} {agent.Clock} {agent.IsRunning}");
        Equal("1; health mood post; other_mood weight word; job; a limit; 0", Summary(report));
        Equal(null, agent.Attached("job"));
        agent.Tick(Dt);
        Equal("start 9, ", host.Take());

        // An attached agent whose own program has not changed goes on.
        restore.Attached = (slot, key) => JobTree.Program;
        Equal(true, restore.Agent(save, out report).Attached("job").IsRunning);
    }

    [Only(Managed = true)]
    public static void EachAttachedAgentFindsItsProgramAmongSeveral()
    {
        var colony = new Colony();
        for (ulong key = 0; key < 3; key++) colony.Hire(key, isHauler: key == 1);
        new WorkerTree.Group(colony.Stockpile).Logs = 1;
        colony.Update(0.1f);
        var loaded = new Colony();
        loaded.Load(colony.Save());
        foreach (Colony each in new[] { colony, loaded }) each.Update(0.1f);
        Equal(colony.Workers.Checksum(), loaded.Workers.Checksum());
        Equal(colony.Stockpile.Checksum(), loaded.Stockpile.Checksum());
        Equal(true, loaded.Workers.Get(colony.Ids[1]).IsInManagedCode());
        Equal(true, loaded.Workers.Get(colony.Ids[1]).Attached("job").IsRunning);
    }

    public static void DurationsAddAndCompareAsInTheLanguage()
    {
        Duration second = Duration.FromMilliseconds(1000), most = Duration.FromMilliseconds(long.MaxValue);
        Equal("2s -1s", $"{second + second} {second - second - second}");
        Equal($"{long.MaxValue} {long.MinValue}", $"{(most + second).Nanoseconds} {(Duration.FromMilliseconds(long.MinValue) - second).Nanoseconds}");
        Equal("True False True False", $"{second < most} {second > most} {second <= most} {second >= most}");
    }

    [Only(WithoutLibrary = true)]
    public static void WhatNeedsTheLibrarySaysSo()
    {
        var host = new Keeper();
        byte[] save = BusyKeeper(host).Save();
        Equal(true, Throws<BtException>(() => new Restore(KeeperTree.Program, host).Agent(save, out _)).Message.Contains("`Restore.Attached`"));
        Refused(ErrorKind.Unsupported, () => Bytecode.CompileFile("sentry.bt"));
        Refused(ErrorKind.Unsupported, () => new Reload(KeeperTree.Program, KeeperTree.Program));
        Refused(ErrorKind.Unsupported, () => new BtDebugger());
    }

    [Only(WithLibrary = true)]
    public static void TheLibraryPatchesASaveOfAnotherVersion()
    {
        var host = new Keeper();
        int asked = 0;
        var restore = new Restore(KeeperPatchedTree.Program, host) { MayStartAfresh = true, Handles = saved => new Handle(saved.Bits + 100) };
        restore.Attached = (slot, key) => { asked++; return JobTree.Program; };
        var agent = new KeeperPatchedTree.Agent(restore.Agent(BusyKeeper(host).Save(), out Report report));
        Equal("1; health mood post; other_mood weight word; ; ; 1", Summary(report));
        agent.Tick(Dt);
        Equal("tick 9, #107 1", $"{host.Take()}{agent.Post} {asked}");
        Equal(new KeeperPatchedTree.Agent(host).IsInManagedCode(), agent.IsInManagedCode());
    }

    [Only(Managed = true, WithLibrary = true)]
    public static void AReloadMovesAgentsToTheLibraryAndTheirNamesStayValid()
    {
        var host = new Keeper();
        var crowd = new Crowd(KeeperTree.Program, host);
        KeeperTree.Agent member = new KeeperTree.Agent(crowd.Spawn(0, key: 4)) { Health = 3 }, stays = new KeeperTree.Agent(host, key: 5);
        member.Attach("job", new JobTree.Agent(host));
        var job = new JobTree.Agent(member.Attached("job"));
        crowd.Tick(Dt);
        Crowd earlier = crowd.Snapshot();
        ulong checksum = crowd.Checksum();

        string source = File.ReadAllText("../csharp/Tests~/keeper.bt").Replace("limit(3)", "wait(0s) limit(3)");
        Program edited = KeeperTree.Link(Bytecode.CompileSource(source));
        Equal(1, crowd.Reload(new Reload(KeeperTree.Program, edited)).Running.Count);
        crowd.Tick(Dt);
        Equal("start 4, tick 4, 3 1", $"{host.Take()}{member.Health} {job.Count}");

        // The group follows the first agent that uses it there, and still serves those in managed code.
        member.Halt();
        stays.Tick(Dt);
        Equal("1 True False", $"{host.Group.Watches} {stays.IsInManagedCode()} {member.IsInManagedCode()}");
        crowd.Reload(new Reload(edited, KeeperTree.Program));
        crowd.CopyFrom(earlier);
        Equal(checksum, crowd.Checksum());
    }

    [Only(WithoutLibrary = true)]
    public static void NoForgedSaveDoesHarm()
    {
        var host = new Keeper();
        var random = new Random(1);
        int[] outcomes = new int[2];
        foreach (string name in new[] { "v1/agent.save", "v2/agent.save", "v2/crowd.save", "v2/group.save" })
        {
            byte[] sound = File.ReadAllBytes(Fixtures + name);
            for (int round = 0; round < 3000; round++)
            {
                // Most changes are near the end, where the agents are.
                byte[] save = (byte[])sound.Clone();
                int reach = round % 4 == 0 ? save.Length - 16 : Math.Min(400, save.Length - 16);
                for (int count = random.Next(1, 3); count > 0; count--) save[save.Length - 9 - random.Next(reach)] = (byte)random.Next(round % 2 == 0 ? 256 : 64);
                ulong hash = save.Take(save.Length - 8).Aggregate(0xcbf29ce484222325, (sum, each) => (sum ^ each) * 0x100000001b3);
                BitConverter.GetBytes(hash).CopyTo(save, save.Length - 8);
                try
                {
                    Use(name, save, host);
                    outcomes[0]++;
                }
                catch (BtException exception) when (exception.Kind != ErrorKind.Internal) { outcomes[1]++; }
            }
        }
        Equal(true, outcomes.Min() > 1000);
    }

    static void Use(string name, byte[] save, Keeper host)
    {
        Restore restore = RestoreEverything(host);
        restore.MayStartAfresh = true;
        if (name.Contains("group")) new ScoutTree.Group().Restore(save);
        else if (name.Contains("crowd")) restore.Crowd(save, out _).Tick(Dt);
        else
        {
            Agent agent = restore.Agent(save, out _);
            agent.Snapshot().Halt();
            for (int tick = 0; tick < 4; tick++)
            {
                host.WorkSucceeds = tick % 2 == 1;
                agent.Tick(Dt);
                agent.Checksum();
            }
        }
    }

    static Restore RestoreEverything(Keeper host) => new Restore(EverythingTree.Program, host) { Attached = (slot, key) => JobTree.Program };

    static Agent BusyKeeper(Keeper host)
    {
        var agent = new KeeperTree.Agent(host, key: 9) { Health = 30, Mood = KeeperTree.Mood.Angry, OtherMood = KeeperTree.Mood.Gone, Post = new Handle(7) };
        agent.Attach("job", new JobTree.Agent(host));
        agent.Tick(Dt);
        host.Take();
        return agent;
    }

    static string Summary(Report report)
    {
        var lists = new[] { report.KeptVariables, report.LostVariables, report.EmptiedSlots, report.LostState };
        return $"{report.Moved}; {string.Join("; ", lists.Select(names => string.Join(" ", names)))}; {report.Running.Count}";
    }

    static bool IsInManagedCode(this Agent agent) => Bt.Managed.Machine.Of(agent) != null && Bt.Managed.Machine.IsOpen(agent);
}
