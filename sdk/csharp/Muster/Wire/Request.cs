using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;

namespace Muster
{
    /// <summary>What a call sends. Each property is the API field of the same name, sent only if it was assigned.</summary>
    public abstract class Request
    {
        private readonly Dictionary<string, object?> fields = new Dictionary<string, object?>();

        private protected Request() { }

        internal Dictionary<string, object?> ToFields() => fields
            .Where(field => !(field.Value is ICollection { Count: 0 }))
            .ToDictionary(field => WireName.Of(field.Key), field => field.Value);

        /// <summary>A copy that the game's later changes can't reach.</summary>
        internal Dictionary<string, object?> Snapshot() => JsonReader.ReadObject(JsonWriter.Print(this))!;

        private protected T Get<T>([CallerMemberName] string name = "") => (T)fields.GetValueOrDefault(name)!;

        private protected void Set(object? value, [CallerMemberName] string name = "") => fields[name] = value;

        private protected IDictionary<string, T> Map<T>([CallerMemberName] string name = "") =>
            (IDictionary<string, T>)(fields[name] = fields.GetValueOrDefault(name) ?? new Dictionary<string, T>());

        private protected IList<T> List<T>([CallerMemberName] string name = "") =>
            (IList<T>)(fields[name] = fields.GetValueOrDefault(name) ?? new List<T>());
    }
}
