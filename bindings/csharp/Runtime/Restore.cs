using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Bt.Managed;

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
        /// <summary>What Attached has given, in order. It also keeps those programs from being collected too soon.</summary>
        readonly List<Program> chosen = new List<Program>();
        /// <summary>How many of those have been used. A save can be read more than once, but the game is asked only once.</summary>
        int used;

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
        /// Gives the program for an attached agent, from its slot and the key that it was made with. By default, and for
        /// null, it goes on with the program in the save and its owner's leaves. Unless that is the owner's own
        /// program or one of <see cref="SlotPrograms"/>, doing so needs the native library.
        /// </summary>
        public Func<string, ulong, Program> Attached { get; set; }

        /// <summary>
        /// The managed programs that a managed owner may have in its slots. An attached agent for which
        /// <see cref="Attached"/> gives no program runs the one of these that saved it.
        /// </summary>
        public IList<Program> SlotPrograms { get; } = new List<Program>();

        /// <summary>
        /// Whether a managed program that has no native library takes a save of another version of itself. The agents then
        /// keep their clocks and their variables, and start their trees afresh with no halt. By default such a save is an error.
        /// </summary>
        public bool MayStartAfresh { get; set; }

        /// <summary>Restores one agent.</summary>
        public Agent Agent(byte[] save, out Report report) { return new Agent(Read(save, false, out report), program.HostType); }

        /// <summary>Restores a crowd.</summary>
        public Crowd Crowd(byte[] save, out Report report) { return new Crowd(Read(save, true, out report), program.HostType); }

        internal static Restore At(IntPtr self) { return (Restore)GCHandle.FromIntPtr(self).Target; }

        internal Program Choose(string slot, ulong key, Program otherwise = null)
        {
            if (used == chosen.Count) chosen.Add(Attached?.Invoke(slot, key) ?? otherwise);
            Program choice = chosen[used++];
            return choice == null ? null : Program.For(choice, host);
        }

        internal Home InLibrary(byte[] save, bool isCrowd, out Report report)
        {
            IntPtr linked = program.Resource.Pointer, made = IntPtr.Zero;
            Home home = null;
            GCHandle self = GCHandle.Alloc(this);
            used = 0;
            try
            {
                report = Report.Of(host, GCHandle.ToIntPtr(self), program.Resource, (data, kept) =>
                {
                    Native.Restore options = new Native.Restore { Handle = Handles == null ? IntPtr.Zero : Callbacks.Handle, Attached = Callbacks.Attached };
                    Native.Agent agent = new Native.Agent();
                    int result = isCrowd
                        ? Native.bt_crowd_restore(linked, save, (UIntPtr)save.Length, ref options, data, out made, kept)
                        : Native.bt_agent_restore(linked, save, (UIntPtr)save.Length, ref options, data, out agent, kept);
                    if (result == 0) home = new Home(isCrowd ? made : agent.Home, isCrowd, host);
                    return result;
                });
                return home;
            }
            finally { self.Free(); }
        }

        Home Read(byte[] save, bool isCrowd, out Report report)
        {
            if (save == null) throw new ArgumentNullException(nameof(save));
            try
            {
                if (program.Tree == null) return InLibrary(save, isCrowd, out report);
                used = 0;
                Restorer restorer = new Restorer(new Save(save, isCrowd), program.Tree, host, Handles, guest => Choose(guest.Slot, guest.Key, SaverOf(guest, SlotPrograms)));
                if (restorer.Obstacle == null) return restorer.Restore(out report);
                if (Library.IsPresent) return BackInManagedCode(InLibrary(save, isCrowd, out report), isCrowd);
                if (MayStartAfresh) return restorer.Restore(out report);
                throw new BtException(ErrorKind.WrongProgram, restorer.Obstacle + ". To carry over what it was doing, add the native library bt_c. "
                    + "Or set `Restore.MayStartAfresh`: such an agent then keeps only its variables, or is dropped from its slot if no program is given for it.");
            }
            finally { chosen.Clear(); }
        }

        static Program SaverOf(SavedAgent agent, IEnumerable<Program> programs)
        {
            foreach (Program each in programs)
            {
                if (each?.Tree?.Module.Fingerprint == agent.Module.Fingerprint) return each;
            }
            return null;
        }

        /// <summary>The library has patched the agents to the game's programs. They stay there only if one of those is not managed.</summary>
        Home BackInManagedCode(Home patched, bool isCrowd)
        {
            Save save = new Save(isCrowd ? new Crowd(patched, null).Save() : new Agent(patched, null).Save(), isCrowd);
            Restorer restorer = new Restorer(save, program.Tree, host, null, guest => SaverOf(guest, chosen));
            if (restorer.Obstacle != null) return patched;
            patched.Dispose();
            return restorer.Restore(out _);
        }
    }
}
