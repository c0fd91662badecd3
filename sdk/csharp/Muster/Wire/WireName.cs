using System;
using System.Collections.Concurrent;
using System.Linq;

namespace Muster
{
    /// <summary>Goes between C# names and the API's: <c>PublicSlots</c> and <c>public_slots</c>.</summary>
    internal static class WireName
    {
        private static readonly ConcurrentDictionary<string, string> Known = new ConcurrentDictionary<string, string>();

        public static string Of(string name) => Known.GetOrAdd(
            name,
            pascal => string.Concat(pascal.Select((c, i) => (i > 0 && char.IsUpper(c) ? "_" : "") + char.ToLowerInvariant(c))));

        /// <summary>A name from a newer server gives the enum's first value, <c>Unknown</c>.</summary>
        public static T Parse<T>(string? name) where T : struct, Enum =>
            Enum.TryParse(name?.Replace("_", "", StringComparison.Ordinal), ignoreCase: true, out T value) ? value : default;
    }
}
