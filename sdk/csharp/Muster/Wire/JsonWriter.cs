using System;
using System.Collections;
using System.Globalization;
using System.Text;

namespace Muster
{
    /// <summary>Prints requests as JSON, whatever the player's culture.</summary>
    internal static class JsonWriter
    {
        public static string Print(object? value) => Write(new StringBuilder(), value).ToString();

        private static StringBuilder Write(StringBuilder json, object? value) => value switch
        {
            null => json.Append("null"),
            string text => WriteString(json, text),
            bool flag => json.Append(flag ? "true" : "false"),
            Enum choice => WriteString(json, WireName.Of(choice.ToString())),
            double number when !double.IsFinite(number) => throw new ArgumentException($"a number must be finite, got {number}"),
            double number => json.Append(number.ToString("R", CultureInfo.InvariantCulture)),
            IFormattable number => json.Append(number.ToString(null, CultureInfo.InvariantCulture)),
            AttributeValue attribute => Write(json, attribute.Value),
            Filter filter => Write(json, filter.Tree),
            Request request => Write(json, request.ToFields()),
            IDictionary members => WriteMembers(json, members),
            _ => WriteItems(json, (IEnumerable)value),
        };

        private static StringBuilder WriteMembers(StringBuilder json, IDictionary members)
        {
            var start = json.Append('{').Length;
            foreach (DictionaryEntry member in members)
            {
                if (json.Length > start) json.Append(',');
                Write(Write(json, member.Key).Append(':'), member.Value);
            }
            return json.Append('}');
        }

        private static StringBuilder WriteItems(StringBuilder json, IEnumerable items)
        {
            var start = json.Append('[').Length;
            foreach (var item in items) Write(json.Length > start ? json.Append(',') : json, item);
            return json.Append(']');
        }

        private static StringBuilder WriteString(StringBuilder json, string text)
        {
            json.Append('"');
            foreach (var c in text)
            {
                if (c < ' ' || c == '"' || c == '\\') json.Append("\\u").Append(((int)c).ToString("x4", CultureInfo.InvariantCulture));
                else json.Append(c);
            }
            return json.Append('"');
        }
    }
}
