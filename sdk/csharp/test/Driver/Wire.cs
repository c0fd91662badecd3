using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;
using Muster;

namespace Driver;

/// <summary>Goes between the scenario's JSON and the SDK's types, through their public members alone.</summary>
internal static class Wire
{
    public static readonly JsonSerializerOptions Options = new()
    {
        PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower,
        DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
        PreferredObjectCreationHandling = JsonObjectCreationHandling.Populate,
        UnmappedMemberHandling = JsonUnmappedMemberHandling.Disallow,
        Converters = { new JsonStringEnumConverter(JsonNamingPolicy.SnakeCaseLower), new Values(), new Filters() },
    };

    private static AttributeValue Value(JsonNode node) => node.GetValueKind() switch
    {
        JsonValueKind.String => (string)node!,
        JsonValueKind.Array => node.Deserialize<string[]>()!,
        JsonValueKind.Number => node.AsValue().TryGetValue(out long whole) ? whole : (AttributeValue)(double)node,
        _ => (bool)node,
    };

    private static Filter Build(JsonNode? tree)
    {
        if (tree!["not"] is { } inner) return Filter.Not(Build(inner));
        if (tree["all"] is JsonArray all) return Filter.All([.. all.Select(Build)]);
        if (tree["any"] is JsonArray any) return Filter.Any([.. any.Select(Build)]);
        var it = tree["attribute"] is { } key ? Filter.Attribute((string)key!) : Filter.Field((string)tree["field"]!);
        var value = tree["value"]!;
        return (string?)tree["op"] switch
        {
            "eq" => it.Eq(Value(value)),
            "ne" => it.Ne(Value(value)),
            "lt" => it.Lt(Value(value)),
            "lte" => it.Lte(Value(value)),
            "gt" => it.Gt(Value(value)),
            "gte" => it.Gte(Value(value)),
            "in" => it.In([.. value.AsArray().Select(Value!)]),
            "not_in" => it.NotIn([.. value.AsArray().Select(Value!)]),
            "contains" => it.Contains((string)value!),
            _ => it.Exists(),
        };
    }

    private sealed class Values : JsonConverter<AttributeValue>
    {
        public override AttributeValue Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
            Value(JsonNode.Parse(ref reader)!);

        public override void Write(Utf8JsonWriter writer, AttributeValue value, JsonSerializerOptions options) =>
            JsonSerializer.Serialize(writer, value.AsString ?? value.AsBool ?? value.AsLong ?? value.AsDouble ?? (object?)value.AsList);
    }

    private sealed class Filters : JsonConverter<Filter>
    {
        public override Filter Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
            Build(JsonNode.Parse(ref reader));

        public override void Write(Utf8JsonWriter writer, Filter value, JsonSerializerOptions options) =>
            throw new NotSupportedException();
    }
}
