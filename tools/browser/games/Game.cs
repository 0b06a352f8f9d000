// The twin of game.c, with the verbs that the test of every language uses.

using System;
using System.Collections.Concurrent;
using System.IO;
using System.Threading;
using Bt;

public class Game : GuardTree.IHost
{
    readonly GuardTree.Agent[] byKey = new GuardTree.Agent[10];
    readonly BtDebugger debugger;
    readonly Crowd guards;
    GuardTree.Agent captain;
    int flights;

    Game(string address)
    {
        debugger = new BtDebugger(address);
        guards = new Crowd(GuardTree.Program, this);
        captain = new GuardTree.Agent(this);
    }

    public Status Flee(Call call)
    {
        if (call.IsStart) flights++;
        return Status.Running;
    }

    public void HaltFlee(Call call) { }

    int Obey(string verb, uint number)
    {
        switch (verb)
        {
            case "spawn": byKey[number] = new GuardTree.Agent(guards.Spawn(0, number)); break;
            case "despawn": byKey[number].Despawn(); break;
            case "hp": return byKey[number].Hp;
            case "flights": return flights;
            case "record": debugger.Record("guard", number, 1000); break;
            case "save": File.WriteAllBytes("bug.btr", debugger.Recording("guard", number)); break;
            case "promote":
                captain.Dispose();
                captain = new GuardTree.Agent(this, key: number);
                break;
            default: throw new ArgumentException(verb);
        }
        return 0;
    }

    static void Main(string[] arguments)
    {
        var game = new Game(arguments[0]);
        var lines = new BlockingCollection<string>();
        new Thread(() =>
        {
            for (string line; (line = Console.ReadLine()) != null;) lines.Add(line);
            lines.CompleteAdding();
        }) { IsBackground = true }.Start();
        Console.WriteLine(game.debugger.Port);

        while (!lines.IsCompleted)
        {
            if (lines.TryTake(out string line, 20))
            {
                string[] words = (line + " 0").Split(' ');
                Console.WriteLine(game.Obey(words[0], uint.Parse(words[1])));
            }
            game.debugger.TickCrowd("guard", game.guards, 0.02f);
            game.debugger.Tick("Işık captain", game.captain, 0.02f);
        }
    }
}
