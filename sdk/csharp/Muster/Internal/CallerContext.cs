using System;
using System.Threading;
using System.Threading.Tasks;

namespace Muster
{
    /// <summary>Runs the game's code on the synchronization context that this was made on, or else in order on the thread pool.</summary>
    internal sealed class CallerContext
    {
        private readonly SynchronizationContext? context = SynchronizationContext.Current;
        private Task last = Task.CompletedTask;

        public void Post(Action callback)
        {
            if (context != null) context.Post(_ => callback(), null);
            else last = last.ContinueWith(_ => callback(), TaskScheduler.Default);
        }

        public Task<T> Run<T>(Func<Task<T>> callback)
        {
            var started = new TaskCompletionSource<Task<T>>();
            async Task<T> Call() => await callback();
            Post(() => started.SetResult(Call()));
            return started.Task.Unwrap();
        }

        /// <summary>Completes when the caller has finished what it is doing. Without a context, that can only be guessed.</summary>
        public Task EndOfTurn() => context == null ? Task.Delay(10) : Run(() => Task.FromResult(true));
    }
}
