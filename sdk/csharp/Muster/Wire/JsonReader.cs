using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Muster
{
    /// <summary>
    /// Parses JSON into dictionaries, lists, strings, booleans, longs and doubles.
    /// .NET Standard has no parser that works without generating code.
    /// </summary>
    internal sealed class JsonReader
    {
        private const int MaxDepth = 64;

        private readonly string text;
        private int position;

        private JsonReader(string text) => this.text = text;

        /// <summary>Null unless the text is one JSON object.</summary>
        public static Dictionary<string, object?>? ReadObject(string text)
        {
            var reader = new JsonReader(text);
            try
            {
                var value = reader.ReadValue(0);
                reader.SkipSpace();
                return reader.position == text.Length ? value as Dictionary<string, object?> : null;
            }
            catch (Exception error) when (error is FormatException || error is OverflowException)
            {
                return null;
            }
        }

        private object? ReadValue(int depth)
        {
            if (depth > MaxDepth) throw new FormatException();
            if (Take("{")) return ReadMembers(depth + 1);
            if (Take("[")) return ReadItems(depth + 1);
            if (Take("\"")) return ReadString();
            if (Take("true")) return true;
            if (Take("false")) return false;
            return Take("null") ? null : ReadNumber();
        }

        private Dictionary<string, object?> ReadMembers(int depth)
        {
            var members = new Dictionary<string, object?>();
            while (!Take("}"))
            {
                if (members.Count > 0) Expect(",");
                Expect("\"");
                var name = ReadString();
                Expect(":");
                members[name] = ReadValue(depth);
            }
            return members;
        }

        private List<object?> ReadItems(int depth)
        {
            var items = new List<object?>();
            while (!Take("]"))
            {
                if (items.Count > 0) Expect(",");
                items.Add(ReadValue(depth));
            }
            return items;
        }

        private string ReadString()
        {
            var value = new StringBuilder();
            for (var c = Next(); c != '"'; c = Next()) value.Append(c == '\\' ? ReadEscape() : c);
            return value.ToString();
        }

        private char ReadEscape() => Next() switch
        {
            'b' => '\b',
            'f' => '\f',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'u' => (char)ushort.Parse(new[] { Next(), Next(), Next(), Next() }, NumberStyles.HexNumber, CultureInfo.InvariantCulture),
            var itself => itself,
        };

        private object ReadNumber()
        {
            var start = position;
            while (position < text.Length && "+-.0123456789Ee".Contains(text[position])) position++;
            var number = text[start..position];
            if (long.TryParse(number, NumberStyles.Integer, CultureInfo.InvariantCulture, out var integer)) return integer;
            return double.Parse(number, NumberStyles.Float, CultureInfo.InvariantCulture);
        }

        private char Next() => position < text.Length ? text[position++] : throw new FormatException();

        private void SkipSpace()
        {
            while (position < text.Length && char.IsWhiteSpace(text[position])) position++;
        }

        private bool Take(string token)
        {
            SkipSpace();
            if (string.CompareOrdinal(text, position, token, 0, token.Length) != 0) return false;
            position += token.Length;
            return true;
        }

        private void Expect(string token)
        {
            if (!Take(token)) throw new FormatException();
        }
    }
}
