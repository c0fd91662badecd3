using System.Collections.Generic;

namespace Muster
{
    /// <summary>A search filter, built as JSON so that a player's text is never parsed as part of one.</summary>
    public sealed class Filter
    {
        internal Filter(Dictionary<string, object?> tree) => Tree = tree;

        internal Dictionary<string, object?> Tree { get; }

        /// <summary>A field of the listing, such as <c>region</c>, <c>player_count</c> or <c>host.name</c>.</summary>
        public static Field Field(string name) => new Field(name);

        /// <summary>One of the session's attributes.</summary>
        public static Field Attribute(string key) => new Field("attributes." + key);

        public static Filter All(params Filter[] filters) => Node("all", filters.Clone());
        public static Filter Any(params Filter[] filters) => Node("any", filters.Clone());
        public static Filter Not(Filter filter) => Node("not", filter);

        private static Filter Node(string word, object operand) => new Filter(new Dictionary<string, object?> { [word] = operand });
    }

    public sealed class Field
    {
        private readonly string name;

        internal Field(string name) => this.name = name;

        public Filter Eq(AttributeValue value) => Clause("eq", value);
        public Filter Ne(AttributeValue value) => Clause("ne", value);
        public Filter Lt(AttributeValue value) => Clause("lt", value);
        public Filter Lte(AttributeValue value) => Clause("lte", value);
        public Filter Gt(AttributeValue value) => Clause("gt", value);
        public Filter Gte(AttributeValue value) => Clause("gte", value);
        public Filter In(params AttributeValue[] values) => Clause("in", values.Clone());
        public Filter NotIn(params AttributeValue[] values) => Clause("not_in", values.Clone());
        /// <summary>Part of a string, ignoring case, or a member of a list.</summary>
        public Filter Contains(string text) => Clause("contains", text);
        public Filter Exists() => Clause("exists", null);

        private Filter Clause(string op, object? value)
        {
            var tree = new Dictionary<string, object?> { ["field"] = name, ["op"] = op };
            if (value != null) tree["value"] = value;
            return new Filter(tree);
        }
    }
}
