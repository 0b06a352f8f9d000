using System;
using System.ComponentModel;

#pragma warning disable 1591

namespace Bt.Glue
{
    /// <summary>For generated code: calls one method of the host.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public delegate Status Server(object host, Request request);

    /// <summary>For generated code: one call of a leaf. It must not outlive that call.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public unsafe struct Request
    {
        readonly Native.Call* call;

        internal Request(Native.Call* call) { this.call = call; }

        public Call Call { get { return new Call(call); } }

        public Value this[int index]
        {
            get { return *Argument(index); }
            set { *Argument(index) = value; }
        }

        public Status Answer(Value result)
        {
            call->Result = result;
            return Status.Success;
        }

        Value* Argument(int index)
        {
            if ((uint)index >= (uint)call->ArgumentCount) throw new ArgumentOutOfRangeException(nameof(index));
            return call->Arguments + index;
        }
    }
}
