// Lets the conformance scenario call this SDK. The protocol is in sdk/conformance/driver.mjs.
using System.Collections.Concurrent;
using System.Globalization;
using System.Text.Json.Nodes;
using Driver;

// A culture that would show in any number that was formatted or parsed without care.
var odd = (CultureInfo)CultureInfo.InvariantCulture.Clone();
(odd.NumberFormat.NumberDecimalSeparator, odd.NumberFormat.NegativeSign) = (",", "\u2212");
CultureInfo.DefaultThreadCurrentCulture = CultureInfo.CurrentCulture = odd;

var game = new GameThread();
new Thread(() =>
{
    while (Console.ReadLine() is { } line)
    {
        game.Post(_ => JsonNode.Parse(line)!.AsArray().ToList().ForEach(message => Calls.Answer(message!)), null);
    }
    Environment.Exit(0);
}).Start();
game.Run();

namespace Driver
{
    /// <summary>One thread that runs what is posted to it, like an engine's main thread.</summary>
    internal sealed class GameThread : SynchronizationContext
    {
        private static readonly BlockingCollection<Action> Queue = [];

        public override void Post(SendOrPostCallback d, object? state) => Queue.Add(() => d(state));

        public void Run()
        {
            SetSynchronizationContext(this);
            foreach (var work in Queue.GetConsumingEnumerable()) work();
        }

        public static void Check()
        {
            if (Current is not GameThread) Environment.FailFast("a callback ran off the caller's synchronization context");
        }
    }
}
