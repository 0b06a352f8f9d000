using System;
using System.Collections.Generic;

namespace Bt.Managed
{
    /// <summary>
    /// Makes managed agents from a save. An agent that was saved by the very program that it is to run comes back whole. Any
    /// other keeps its clock and its variables, and starts its tree afresh: matching the nodes of two programs is the
    /// native library's work.
    /// </summary>
    sealed class Restorer
    {
        readonly Save save;
        readonly Tree tree;
        readonly object host;
        readonly Func<Handle, Handle> handles;

        readonly List<Run> running = new List<Run>();
        readonly SortedSet<string> kept = Report.NewNames(), lost = Report.NewNames(), emptied = Report.NewNames(), lostState = Report.NewNames();
        int moved;

        /// <summary>Chooses a tree for each saved agent, and builds nothing yet. <paramref name="handles"/> may be null.</summary>
        public Restorer(Save save, Tree tree, object host, Func<Handle, Handle> handles, Func<SavedAgent, Program> attached)
        {
            this.save = save;
            this.tree = tree;
            this.host = host;
            this.handles = handles;
            if (save.Module.Fingerprint != tree.Module.Fingerprint) Obstacle = "the save is of another version of the program";
            foreach (SavedAgent agent in save.Agents) Choose(agent, tree, attached);
        }

        /// <summary>Why the save cannot come back whole, or null if it can.</summary>
        public string Obstacle { get; private set; }

        public Home Restore(out Report report)
        {
            Home home = save.Members == null ? new Home(tree.NewMachine(host, 0, 0)) : new Home(tree, host);
            if (save.Members == null) Restore(home.Lone, save.Agents[0]);
            else Restore(home.Members);
            kept.ExceptWith(lost);
            report = new Report(moved, running, kept, lost, emptied, lostState);
            return home;
        }

        void Restore(Members crowd)
        {
            int next = 0;
            foreach (Member member in save.Members)
            {
                int index = crowd.Grow();
                crowd.Put(index, member);
                if (member.Life != Life.Free) Restore(crowd.At(index), save.Agents[next++]);
            }
            crowd.Free.AddRange(save.Free);
            crowd.Frame = save.Frame;
            crowd.Cursor = save.Cursor;
        }

        void Restore(Machine machine, SavedAgent saved)
        {
            Fill(machine, saved);
            ListRunning(machine);
        }

        void Choose(SavedAgent agent, Tree chosen, Func<SavedAgent, Program> attached)
        {
            agent.Tree = chosen;
            foreach (SavedAgent guest in agent.Guests)
            {
                Program program = attached(guest);
                Tree found = program != null ? program.Tree : IsOf(guest, chosen) ? chosen : IsOf(guest, tree) ? tree : null;
                if (Obstacle == null && !IsOf(guest, found))
                {
                    Obstacle = "the agent in the slot `" + guest.Slot + "` was saved by " +
                        (program == null ? "a program that neither `Restore.SlotPrograms` nor `Restore.Attached` gives" : "another program than `Restore.Attached` gives, or another version of it");
                }
                Choose(guest, found, attached);
            }
        }

        static bool IsOf(SavedAgent agent, Tree tree) { return tree != null && agent.Module.Fingerprint == tree.Module.Fingerprint; }

        void Fill(Machine machine, SavedAgent saved)
        {
            machine.Renew(saved.Seed);
            machine.SetKey(saved.Key);
            if (IsOf(saved, machine.Tree)) Builder.Build(machine, saved.Records, Remap);
            else StartAfresh(machine, saved);

            foreach (SavedAgent each in saved.Guests)
            {
                int slot = Array.FindIndex(machine.Tree.Slots, known => known.Leaf.Name == each.Slot);
                bool fits = slot >= 0 && each.Tree != null && Machine.Fit(machine.Tree.Slots[slot], each.Tree, out _) != null;
                // Where nothing has changed, only a forged save has a guest that does not fit, and `Admit` says so.
                if (!fits && Obstacle != null)
                {
                    emptied.Add(each.Slot);
                    continue;
                }
                Machine guest = each.Tree.NewMachine(host, 0, 0);
                Fill(guest, each);
                machine.Admit(slot, guest);
                machine.Guests[slot] = guest;
            }
        }

        void StartAfresh(Machine machine, SavedAgent saved)
        {
            moved++;
            Builder.Build(machine, Array.FindAll(saved.Records, record => record.Fact == Fact.Clock || record.Fact == Fact.Generator), Remap);
            Declaration[] variables = saved.Module.Variables;
            foreach (Record record in saved.Records)
            {
                Purpose purpose = record.Field.Purpose;
                if (record.Fact == Fact.Variable)
                {
                    Builder.Ensure((uint)record.Subject < variables.Length && variables[record.Subject].Type.Admits(record.Value));
                    Declaration old = variables[record.Subject];
                    (Carry(machine, old, record.Value) ? kept : lost).Add(old.Name);
                }
                else if (record.Fact != Fact.Field) continue;
                else if (purpose == Purpose.CoolAt) lostState.Add("a cooldown");
                else if (purpose == Purpose.Spent) lostState.Add("a limit");
                else if (purpose == Purpose.Cursor) lostState.Add("the cursor of a resuming sequence or a rotating selector");
                else if (purpose == Purpose.Local && (uint)record.Field.Index < variables.Length && variables[record.Field.Index].Residence == Residence.Lasting)
                {
                    lostState.Add("lasting var " + variables[record.Field.Index].Name);
                }
            }
        }

        /// <summary>Says whether the agent has a variable of that name and type, which can hold the value.</summary>
        bool Carry(Machine machine, Declaration old, Raw value)
        {
            Variable heir = Array.Find(machine.Tree.Blackboard, each => each.Declaration.Name == old.Name && each.Declaration.Type.IsSame(old.Type));
            if (heir == null) return false;
            DataType type = heir.Declaration.Type;
            value = type.Convert(value, old.Type);
            machine.State.Store(heir.At, type, Remap(type, value));
            return value.Fits(type.IsOptional);
        }

        Raw Remap(DataType type, Raw value)
        {
            return handles == null || type.Kind != Kind.Handle || value.IsNone ? value : (long)handles(new Handle(value.Low)).Bits;
        }

        void ListRunning(Machine machine)
        {
            for (Walk walk = new Walk(machine.Tree, machine.State, machine.Tree.Root); walk.MoveNext();)
            {
                NodeFacts node = machine.Tree.Nodes[walk.Node];
                if (node.Cleanup == Cleanup.Action && walk.Stage == Stage.Waiting) running.Add(new Run(machine.CallKey, node.Name, machine.RunOf(walk.Node)));
            }
            for (int slot = 0; slot < machine.Guests.Length; slot++)
            {
                if (machine.Guests[slot] != null) ListRunning(machine.Guest(slot));
            }
        }
    }
}
