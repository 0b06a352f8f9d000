using System;
using System.Collections.Generic;

namespace Bt
{
    /// <summary>What came through a reload or a restore.</summary>
    public sealed unsafe class Report
    {
        internal delegate int Maker(IntPtr argument, Native.Report** report);

        Report(Native.Report* report)
        {
            Moved = (int)report->Moved;
            Running = Read(report->Running);
            Halted = Read(report->Halted);
            KeptVariables = Read(report->KeptVariables);
            LostVariables = Read(report->LostVariables);
            EmptiedSlots = Read(report->EmptiedSlots);
            LostState = Read(report->LostState);
        }

        /// <summary>For managed code, which halts nothing in a restore.</summary>
        internal Report(int moved, List<Run> running, SortedSet<string> kept, SortedSet<string> lost, SortedSet<string> emptied, SortedSet<string> lostState)
        {
            Moved = moved;
            Running = running;
            Halted = new Run[0];
            KeptVariables = new List<string>(kept);
            LostVariables = new List<string>(lost);
            EmptiedSlots = new List<string>(emptied);
            LostState = new List<string>(lostState);
        }

        /// <summary>How many agents moved to another program.</summary>
        public int Moved { get; }
        /// <summary>The actions that will be ticked or halted without a new start.</summary>
        public IReadOnlyList<Run> Running { get; }
        /// <summary>The actions that were halted because the new program has no place for them.</summary>
        public IReadOnlyList<Run> Halted { get; }
        /// <summary>The variables that kept their values.</summary>
        public IReadOnlyList<string> KeptVariables { get; }
        /// <summary>Those that did not, for some agent at least.</summary>
        public IReadOnlyList<string> LostVariables { get; }
        /// <summary>The slots whose agents were halted and dropped.</summary>
        public IReadOnlyList<string> EmptiedSlots { get; }
        /// <summary>
        /// The used limits, cooling cooldowns, cursors, kept raises and lasting variables whose state was lost, for
        /// some agent at least. Each is a text for people, such as <c>limit(1) { gift() } in greet</c>.
        /// </summary>
        public IReadOnlyList<string> LostState { get; }

        internal static SortedSet<string> NewNames() { return new SortedSet<string>(StringComparer.Ordinal); }

        internal static Report Of(object host, IntPtr argument, Resource used, Maker make)
        {
            Native.Report* report = null;
            try
            {
                Session.Begin(host).End(make(argument, &report), used);
                return new Report(report);
            }
            finally { Native.bt_report_free(report); }
        }

        static Run[] Read(Native.Runs runs)
        {
            Run[] items = new Run[(int)runs.Count];
            for (int index = 0; index < items.Length; index++) items[index] = new Run(runs.Items[index]);
            return items;
        }

        static string[] Read(Native.Names names)
        {
            string[] items = new string[(int)names.Count];
            for (int index = 0; index < items.Length; index++) items[index] = Text.Decode(names.Items[index]);
            return items;
        }
    }

    /// <summary>One run of an action.</summary>
    public sealed class Run
    {
        internal Run(Native.Run run)
        {
            Key = run.Key;
            Action = Text.Decode(run.Action);
            PreviousId = run.PreviousId;
            Id = run.Id;
        }

        internal Run(ulong key, string action, ulong id)
        {
            Key = key;
            Action = action;
            PreviousId = Id = id;
        }

        /// <summary>The agent's key.</summary>
        public ulong Key { get; }
        /// <summary>The action's name.</summary>
        public string Action { get; }
        /// <summary>Its <see cref="Call.Run"/> before.</summary>
        public ulong PreviousId { get; }
        /// <summary>Its <see cref="Call.Run"/> from now on.</summary>
        public ulong Id { get; }
    }
}
