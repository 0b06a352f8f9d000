using System;

namespace Bt
{
    /// <summary>Something that the library has made. The garbage collector frees it if nothing else does.</summary>
    sealed class Resource
    {
        readonly string name;
        readonly Func<IntPtr, int> free;
        IntPtr pointer;

        public Resource(string name, IntPtr pointer, Func<IntPtr, int> free)
        {
            this.name = name;
            this.pointer = pointer;
            this.free = free;
        }

        ~Resource() { free(pointer); }

        /// <summary>Whatever is done with it must be followed by a call of Check, or of GC.KeepAlive.</summary>
        public IntPtr Pointer
        {
            get
            {
                if (pointer == IntPtr.Zero) throw new ObjectDisposedException(name);
                return pointer;
            }
        }

        public void Check(int result)
        {
            GC.KeepAlive(this);
            BtException.Check(result);
        }

        public void Dispose()
        {
            Check(free(pointer));
            pointer = IntPtr.Zero;
            GC.SuppressFinalize(this);
        }
    }
}
