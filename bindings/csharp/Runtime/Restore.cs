using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Bt
{
    /// <summary>
    /// Restores a saved agent or crowd, into the program that saved it or a later version of that.
    /// Leaves are called only to halt what the program has no place for.
    /// </summary>
    public sealed unsafe class Restore
    {
        readonly Program program;
        readonly object host;
        /// <summary>Keeps the programs that Attached has given from being collected too soon.</summary>
        readonly List<Program> chosen = new List<Program>();

        /// <summary>Restores into this program, for this host.</summary>
        public Restore(Program program, object host)
        {
            Program.For(program, host);
            this.program = program;
            this.host = host;
        }

        /// <summary>Gives the handle that a saved one stands for now. By default they stay the same.</summary>
        public Func<Handle, Handle> Handles { get; set; }

        /// <summary>
        /// Gives the program for an attached agent, from its slot and its key. By default, and for
        /// null, it goes on with the program in the save and its owner's leaves.
        /// </summary>
        public Func<string, ulong, Program> Attached { get; set; }

        /// <summary>Restores one agent.</summary>
        public Agent Agent(byte[] save, out Report report)
        {
            Agent agent = null;
            report = Read(save, (self, kept) =>
            {
                Native.Restore options = Options();
                int result = Native.bt_agent_restore(program.Resource.Pointer, save, (UIntPtr)save.Length, ref options, self, out Native.Agent made, kept);
                if (result == 0) agent = new Agent(null, made, host, program.HostType);
                return result;
            });
            return agent;
        }

        /// <summary>Restores a crowd.</summary>
        public Crowd Crowd(byte[] save, out Report report)
        {
            Crowd crowd = null;
            report = Read(save, (self, kept) =>
            {
                Native.Restore options = Options();
                int result = Native.bt_crowd_restore(program.Resource.Pointer, save, (UIntPtr)save.Length, ref options, self, out IntPtr made, kept);
                if (result == 0) crowd = new Crowd(made, host, program.HostType);
                return result;
            });
            return crowd;
        }

        internal static Restore At(IntPtr self) { return (Restore)GCHandle.FromIntPtr(self).Target; }

        internal IntPtr Choose(string slot, ulong key)
        {
            Program choice = Attached(slot, key);
            chosen.Add(choice);
            return choice == null ? IntPtr.Zero : Program.For(choice, host);
        }

        Native.Restore Options()
        {
            return new Native.Restore
            {
                Handle = Handles == null ? IntPtr.Zero : Callbacks.Handle,
                Attached = Attached == null ? IntPtr.Zero : Callbacks.Attached,
            };
        }

        Report Read(byte[] save, Report.Maker make)
        {
            if (save == null) throw new ArgumentNullException(nameof(save));
            GCHandle self = GCHandle.Alloc(this);
            try { return Report.Of(host, GCHandle.ToIntPtr(self), program.Resource, make); }
            finally
            {
                self.Free();
                chosen.Clear();
            }
        }
    }
}
