using System;
using System.Threading;
using System.Threading.Tasks;

namespace Muster
{
    /// <summary>One piece of background work at a time, which starts after a delay and can be called off at any point.</summary>
    internal sealed class Alarm
    {
        private readonly CancellationToken closing;
        private CancellationTokenSource? current;

        public Alarm(CancellationToken closing) => this.closing = closing;

        public void Set(TimeSpan delay, Func<CancellationToken, Task> work)
        {
            Cancel();
            current = CancellationTokenSource.CreateLinkedTokenSource(closing);
            _ = Ring(delay, work, current.Token);
        }

        public void Cancel()
        {
            using var old = current;
            current = null;
            old?.Cancel();
        }

        private static async Task Ring(TimeSpan delay, Func<CancellationToken, Task> work, CancellationToken cancel)
        {
            // The work must not start inside `Set`.
            await Task.Yield();
            if (delay > TimeSpan.Zero) await Task.Delay(delay, cancel);
            if (!cancel.IsCancellationRequested) await work(cancel);
        }
    }
}
