using System;
using System.Threading;
using System.Threading.Tasks;

namespace Muster
{
    /// <summary>
    /// Runs all of one client's logic on the thread pool, one piece at a time. So it needs no locks, and heartbeats
    /// go on while the game's thread loads a level. Awaits resume here: nothing inside may use <c>ConfigureAwait(false)</c>.
    /// </summary>
    internal sealed class Strand
    {
        private readonly TaskFactory tasks = new TaskFactory(new ConcurrentExclusiveSchedulerPair().ExclusiveScheduler);

        public void Post(Action work) => tasks.StartNew(work, CancellationToken.None);

        public Task<T> Run<T>(Func<Task<T>> work) => tasks.StartNew(work, CancellationToken.None).Unwrap();

        public Task Run(Func<Task> work) => tasks.StartNew(work, CancellationToken.None).Unwrap();
    }
}
