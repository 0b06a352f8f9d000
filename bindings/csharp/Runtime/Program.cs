using System;
using System.Collections.Generic;
using System.Text;
using Bt.Managed;

namespace Bt
{
    /// <summary>A compiled and verified program: what a <c>.btc</c> file holds.</summary>
    public sealed class Bytecode : IDisposable
    {
        static readonly Dictionary<Limit, ulong> DefaultLimits = new Dictionary<Limit, ulong>();

        internal readonly Resource Resource;

        Bytecode(int result, IntPtr made)
        {
            BtException.Check(result);
            Resource = new Resource(nameof(Bytecode), made, pointer => { Native.bt_bytecode_free(pointer); return 0; });
        }

        /// <summary>Reads and verifies the bytes of a <c>.btc</c> file.</summary>
        public static Bytecode FromBytes(byte[] bytes) { return FromBytes(bytes, DefaultLimits); }

        /// <summary>Reads and verifies the bytes of a <c>.btc</c> file, with lower limits. They stay with the
        /// bytecode, and also hold when it is linked, and when its agents are restored or have others attached.</summary>
        public static Bytecode FromBytes(byte[] bytes, IReadOnlyDictionary<Limit, ulong> limits)
        {
            if (bytes == null) throw new ArgumentNullException(nameof(bytes));
            Native.Limit[] list = ToNative(limits);
            return new Bytecode(Native.bt_bytecode_from_bytes_within(bytes, (UIntPtr)bytes.Length, list, (UIntPtr)list.Length, out IntPtr made), made);
        }

        /// <summary>Compiles a <c>.bt</c> file and its imports. With a folder, no file outside it is read.</summary>
        public static Bytecode CompileFile(string path, string folder = null) { return CompileFile(path, folder, DefaultLimits); }

        /// <summary>Compiles a <c>.bt</c> file and its imports, with lower limits, which stay with the bytecode.
        /// Unless the folder is null, no file outside it is read.</summary>
        public static Bytecode CompileFile(string path, string folder, IReadOnlyDictionary<Limit, ulong> limits)
        {
            Native.Limit[] list = ToNative(limits);
            return new Bytecode(Native.bt_compile_file_within(Text.Name(path), Text.Name(folder), list, (UIntPtr)list.Length, out IntPtr made), made);
        }

        /// <summary>Compiles text that imports no file.</summary>
        public static Bytecode CompileSource(string source) { return CompileSource(source, DefaultLimits); }

        /// <summary>Compiles text that imports no file, with lower limits, which stay with the bytecode.</summary>
        public static Bytecode CompileSource(string source, IReadOnlyDictionary<Limit, ulong> limits)
        {
            byte[] text = Encoding.UTF8.GetBytes(source);
            Native.Limit[] list = ToNative(limits);
            return new Bytecode(Native.bt_compile_source_within(text, (UIntPtr)text.Length, list, (UIntPtr)list.Length, out IntPtr made), made);
        }

        static Native.Limit[] ToNative(IReadOnlyDictionary<Limit, ulong> limits)
        {
            if (limits == null) throw new ArgumentNullException(nameof(limits));
            Library.Require("Loading or compiling bytecode");
            var list = new List<Native.Limit>();
            foreach (KeyValuePair<Limit, ulong> limit in limits) list.Add(new Native.Limit { Kind = limit.Key, Most = limit.Value });
            return list.ToArray();
        }

        /// <summary>The bytes of a <c>.btc</c> file.</summary>
        public byte[] ToBytes()
        {
            Resource.Check(Native.bt_bytecode_to_bytes(Resource.Pointer, out Native.String bytes));
            return Text.Take(bytes);
        }

        /// <summary>Frees it. Programs keep what they need of it.</summary>
        public void Dispose() { Resource.Dispose(); }
    }

    /// <summary>One tree, linked to the methods of a generated <c>IHost</c>. All its agents share it.</summary>
    /// <remarks>It is shared so widely that it is left to the garbage collector.</remarks>
    public sealed class Program
    {
        internal readonly Type HostType;
        /// <summary>Null unless its agents run in managed code.</summary>
        internal readonly Tree Tree;
        readonly Lazy<Resource> linked;

        /// <summary><paramref name="link"/> links it in the native library, when that is first needed.</summary>
        internal Program(Type hostType, Tree tree, Func<Resource> link)
        {
            HostType = hostType;
            Tree = tree;
            linked = new Lazy<Resource>(link);
        }

        internal Resource Resource { get { return linked.Value; } }

        /// <summary>The program, if the host can serve it.</summary>
        internal static Program For(Program program, object host)
        {
            if (program == null) throw new ArgumentNullException(nameof(program));
            CheckHost(program.HostType, host);
            return program;
        }

        internal static BtException NotTheSame() { return new BtException(ErrorKind.WrongProgram, "state can be copied only within one `Program`"); }

        internal static void CheckHost(Type hostType, object host)
        {
            if (!hostType.IsInstanceOfType(host)) throw new ArgumentException("The host must implement " + hostType + ".");
        }
    }

    /// <summary>How one program answers to an edited one. It is worked out once, and moves any number of agents.</summary>
    public sealed class Reload : IDisposable
    {
        internal readonly Resource Resource;

        /// <summary>Matches two programs from the same generated class.</summary>
        public Reload(Program from, Program to)
        {
            if (from == null || to == null) throw new ArgumentNullException(from == null ? nameof(from) : nameof(to));
            if (from.HostType != to.HostType) throw new ArgumentException("The programs are linked to different hosts.");
            Library.Require("A reload");
            from.Resource.Check(Native.bt_reload_new(from.Resource.Pointer, to.Resource.Pointer, out IntPtr made));
            GC.KeepAlive(to);
            Resource = new Resource(nameof(Reload), made, pointer => { Native.bt_reload_free(pointer); return 0; });
        }

        /// <summary>Frees it.</summary>
        public void Dispose() { Resource.Dispose(); }
    }
}
