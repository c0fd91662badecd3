using System.Collections.Generic;
using System.Linq;

namespace Muster
{
    /// <summary>A string, a boolean, a number or a list of strings. Each <c>As</c> gives null for another type.</summary>
    public sealed class AttributeValue
    {
        private AttributeValue(object? value) => Value = value;

        public string? AsString => Value as string;
        public bool? AsBool => Value as bool?;
        public long? AsLong => Value as long?;
        /// <summary>Any number, whole or not.</summary>
        public double? AsDouble => Value as double? ?? AsLong;
        public IReadOnlyList<string>? AsList => Value as string[];

        internal object? Value { get; }

        public static implicit operator AttributeValue(string? value) => new AttributeValue(value);
        public static implicit operator AttributeValue(bool value) => new AttributeValue(value);
        public static implicit operator AttributeValue(long value) => new AttributeValue(value);
        public static implicit operator AttributeValue(double value) => new AttributeValue(value);
        public static implicit operator AttributeValue(string[] value) => new AttributeValue(value.Clone());

        /// <summary>A string as it is; anything else as JSON.</summary>
        public override string ToString() => AsString ?? JsonWriter.Print(Value);

        internal static AttributeValue From(object? raw) =>
            new AttributeValue(raw is List<object?> list ? list.OfType<string>().ToArray() : raw);
    }
}
