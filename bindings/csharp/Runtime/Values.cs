using System;
using System.Globalization;
using System.Runtime.CompilerServices;

namespace Bt
{
    /// <summary>What an action or a whole tick answers.</summary>
    public enum Status
    {
        /// <summary>It cannot be done.</summary>
        Failure,
        /// <summary>It is done.</summary>
        Success,
        /// <summary>It needs another tick.</summary>
        Running,
    }

    /// <summary>The language's <c>duration</c>. A <see cref="TimeSpan"/> converts to it, but is too coarse to stand for it.</summary>
    public struct Duration : IEquatable<Duration>
    {
        /// <summary>That many nanoseconds.</summary>
        public Duration(long nanoseconds) { Nanoseconds = nanoseconds; }

        /// <summary>The exact length.</summary>
        public long Nanoseconds { get; }

        /// <summary>The length in seconds.</summary>
        public float Seconds { get { return (float)(Nanoseconds / 1e9); } }

        /// <summary>That many seconds, to the nearest nanosecond. It saturates, and NaN gives zero.</summary>
        public static Duration FromSeconds(double seconds)
        {
            double nanoseconds = double.IsNaN(seconds) ? 0 : Math.Round(seconds * 1e9, MidpointRounding.AwayFromZero);
            return new Duration(nanoseconds >= long.MaxValue ? long.MaxValue : nanoseconds <= long.MinValue ? long.MinValue : (long)nanoseconds);
        }

        /// <summary>That many milliseconds. It saturates.</summary>
        public static Duration FromMilliseconds(long milliseconds)
        {
            const long Most = long.MaxValue / 1000000;
            return new Duration(milliseconds > Most ? long.MaxValue : milliseconds < -Most ? long.MinValue : milliseconds * 1000000);
        }

        /// <summary>The same length. It saturates.</summary>
        public static implicit operator Duration(TimeSpan time)
        {
            const long Most = long.MaxValue / 100;
            return new Duration(time.Ticks > Most ? long.MaxValue : time.Ticks < -Most ? long.MinValue : time.Ticks * 100);
        }

        /// <inheritdoc/>
        public bool Equals(Duration other) { return Nanoseconds == other.Nanoseconds; }
        /// <inheritdoc/>
        public override bool Equals(object other) { return other is Duration && Equals((Duration)other); }
        /// <inheritdoc/>
        public override int GetHashCode() { return Nanoseconds.GetHashCode(); }
        /// <inheritdoc/>
        public override string ToString() { return (Nanoseconds / 1e9m).ToString("0.#########s", CultureInfo.InvariantCulture); }
        /// <summary>Whether they are equally long.</summary>
        public static bool operator ==(Duration a, Duration b) { return a.Equals(b); }
        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Duration a, Duration b) { return !a.Equals(b); }
        /// <summary>Whether the first is shorter.</summary>
        public static bool operator <(Duration a, Duration b) { return a.Nanoseconds < b.Nanoseconds; }
        /// <summary>Whether the first is longer.</summary>
        public static bool operator >(Duration a, Duration b) { return a.Nanoseconds > b.Nanoseconds; }
        /// <summary>Whether the first is no longer.</summary>
        public static bool operator <=(Duration a, Duration b) { return a.Nanoseconds <= b.Nanoseconds; }
        /// <summary>Whether the first is no shorter.</summary>
        public static bool operator >=(Duration a, Duration b) { return a.Nanoseconds >= b.Nanoseconds; }
        /// <summary>The sum. It saturates.</summary>
        public static Duration operator +(Duration a, Duration b) { return new Duration(Managed.Operations.DurationAdd(a.Nanoseconds, b.Nanoseconds)); }
        /// <summary>The difference. It saturates.</summary>
        public static Duration operator -(Duration a, Duration b) { return new Duration(Managed.Operations.DurationSubtract(a.Nanoseconds, b.Nanoseconds)); }
    }

    /// <summary>64 bits that mean something only to the host: an entity, an object.</summary>
    public struct Handle : IEquatable<Handle>
    {
        /// <summary>A handle of these bits.</summary>
        public Handle(ulong bits) { Bits = bits; }

        /// <summary>The bits.</summary>
        public ulong Bits { get; }

        /// <inheritdoc/>
        public bool Equals(Handle other) { return Bits == other.Bits; }
        /// <inheritdoc/>
        public override bool Equals(object other) { return other is Handle && Equals((Handle)other); }
        /// <inheritdoc/>
        public override int GetHashCode() { return Bits.GetHashCode(); }
        /// <inheritdoc/>
        public override string ToString() { return "#" + Bits; }
        /// <summary>Whether they have the same bits.</summary>
        public static bool operator ==(Handle a, Handle b) { return a.Equals(b); }
        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Handle a, Handle b) { return !a.Equals(b); }
    }

    /// <summary>The language's <c>vec3</c>. In Unity it converts to and from <c>Vector3</c>.</summary>
    public struct Vec3
    {
        /// <summary>A component.</summary>
        public float X, Y, Z;

        /// <summary>A vector of these components.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Vec3(float x, float y, float z)
        {
            X = x;
            Y = y;
            Z = z;
        }

#if UNITY_5_3_OR_NEWER
        /// <summary>The same vector.</summary>
        public static implicit operator UnityEngine.Vector3(Vec3 v) { return new UnityEngine.Vector3(v.X, v.Y, v.Z); }
        /// <summary>The same vector.</summary>
        public static implicit operator Vec3(UnityEngine.Vector3 v) { return new Vec3(v.x, v.y, v.z); }
#endif
    }
}
