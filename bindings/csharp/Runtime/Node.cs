namespace Bt
{
    /// <summary>A running node.</summary>
    public sealed class Node
    {
        internal Node(Native.Node node)
        {
            Name = Text.Decode(node.Name);
            Path = Text.Decode(node.Path);
            Line = (int)node.Line;
            Depth = (int)node.Depth;
        }

        /// <summary>The leaf or tree that it calls, or else its keyword.</summary>
        public string Name { get; }
        /// <summary>Its file. It is empty, and the line is 0, if the bytecode is stripped.</summary>
        public string Path { get; }
        /// <summary>Its line, from 1.</summary>
        public int Line { get; }
        /// <summary>How many nodes lie above it.</summary>
        public int Depth { get; }
    }
}
