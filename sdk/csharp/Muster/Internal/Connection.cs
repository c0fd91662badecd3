using System;
using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Net.Http;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Muster
{
    /// <summary>Carries a call to the server: its token, its idempotency key and its retries.</summary>
    internal sealed class Connection : IDisposable
    {
        /// <summary>A call that is told to stay away for longer fails instead, so that the player can be told.</summary>
        private static readonly TimeSpan LongestRetryAfter = TimeSpan.FromSeconds(10);

        private readonly string url;
        private readonly Credential credential;
        private readonly int maxAttempts;
        private readonly TimeSpan timeout;
        private readonly Action<MusterException>? onBackgroundError;
        private readonly CallerContext caller = new CallerContext();
        private readonly CancellationTokenSource closing = new CancellationTokenSource();
        private readonly HttpClient http;
        private Task<Grant>? signIn;

        public Connection(string url, Credential credential, ClientOptions options)
        {
            if (!Uri.TryCreate(url, UriKind.Absolute, out var uri) || (uri.Scheme != "http" && uri.Scheme != "https"))
            {
                throw new ArgumentException($"url must start with http:// or https://, got \"{url}\"", nameof(url));
            }
            this.url = url.TrimEnd('/');
            this.credential = credential;
            (maxAttempts, timeout, onBackgroundError) = (options.MaxAttempts, options.Timeout, options.OnBackgroundError);
            http = options.HttpHandler == null
                ? new HttpClient(new HttpClientHandler { AutomaticDecompression = DecompressionMethods.GZip })
                : new HttpClient(options.HttpHandler, disposeHandler: false);
            http.Timeout = Timeout.InfiniteTimeSpan;
            // Mono allows two connections to a server, and two held polls would starve the heartbeats.
            ServicePointManager.FindServicePoint(uri).ConnectionLimit = int.MaxValue;
        }

        public Strand Strand { get; } = new Strand();
        public CancellationToken Closing => closing.Token;
        /// <summary>The last sign-in that succeeded.</summary>
        public Grant? Grant { get; private set; }

        public async Task<Dictionary<string, object?>> Fetch(Call call, CancellationToken cancel) =>
            (await Send(call, cancel)).Body!;

        public async Task<Response> Send(Call call, CancellationToken cancel)
        {
            if (!call.HasSoundPath)
            {
                throw new MusterException(ErrorCode.InvalidRequest, 400, "a path must start with / and no id in it may be empty, . or .., got " + call.Path);
            }
            using var either = CancellationTokenSource.CreateLinkedTokenSource(cancel, Closing);
            for (var failures = 1; ; failures++)
            {
                try
                {
                    return await Authorized(call, either.Token);
                }
                catch (MusterException error)
                    when (error.Transient && !call.Once && failures < maxAttempts && error.RetryAfter <= LongestRetryAfter)
                {
                    await Task.Delay(error.RetryAfter + Timing.Backoff(failures), either.Token);
                }
            }
        }

        public async Task<Grant> PostSignIn(string path, object body)
        {
            var reply = (await Exchange(new Call("POST", path, body), "", Closing)).Body!;
            var (token, identity) = (new PlayerToken(reply), new Identity(reply));
            return new Grant(token.Token, identity.PlayerId, identity.DeviceSecret);
        }

        public void Report(MusterException error)
        {
            if (onBackgroundError != null) caller.Post(() => onBackgroundError(error));
        }

        public void Dispose() => Strand.Post(() =>
        {
            closing.Cancel();
            http.Dispose();
        });

        private async Task<Response> Authorized(Call call, CancellationToken cancel)
        {
            var grant = await SignedIn(cancel);
            try
            {
                return await Exchange(call, grant.Token, cancel);
            }
            catch (MusterException error) when (error.Status == 401 && credential.Renewable)
            {
                if (signIn!.IsCompleted && Grant == grant) signIn = null;
                return await Exchange(call, (await SignedIn(cancel)).Token, cancel);
            }
        }

        /// <summary>Calls that need a token at the same time share one sign-in, which none of them cancels.</summary>
        private Task<Grant> SignedIn(CancellationToken cancel)
        {
            cancel.ThrowIfCancellationRequested();
            async Task<Grant> SignIn() => Grant = await credential.SignIn(this);
            if (signIn == null || signIn.IsFaulted) signIn = SignIn();
            return signIn.IsCompleted ? signIn : signIn.ContinueWith(done => done, cancel, TaskContinuationOptions.None, TaskScheduler.Default).Unwrap();
        }

        private async Task<Response> Exchange(Call call, string token, CancellationToken cancel)
        {
            cancel.ThrowIfCancellationRequested();
            if (token.Any(c => c <= ' ' || c > '~'))
            {
                throw new MusterException(ErrorCode.Unauthenticated, 401, "the key or token holds a space or a line break: trim it");
            }
            using var request = new HttpRequestMessage(new HttpMethod(call.Method), url + call.Path);
            if (token.Length > 0) request.Headers.TryAddWithoutValidation("Authorization", "Bearer " + token);
            if (call.IdempotencyKey != null) request.Headers.TryAddWithoutValidation("Idempotency-Key", call.IdempotencyKey);
            if (call.ETag != null) request.Headers.TryAddWithoutValidation("If-None-Match", call.ETag);
            if (call.Body != null) request.Content = new StringContent(call.Body, Encoding.UTF8, "application/json");

            using var deadline = CancellationTokenSource.CreateLinkedTokenSource(cancel);
            deadline.CancelAfter(timeout + TimeSpan.FromSeconds(call.WaitSecs));
            try
            {
                using var response = await http.SendAsync(request, deadline.Token);
                var body = response.Content == null ? Array.Empty<byte>() : await response.Content.ReadAsByteArrayAsync();
                return Interpret(call, response, JsonReader.ReadObject(Encoding.UTF8.GetString(body)));
            }
            catch (Exception cause) when (!(cause is MusterException))
            {
                // Each platform's HTTP stack throws types of its own.
                cancel.ThrowIfCancellationRequested();
                var why = deadline.IsCancellationRequested ? "timed out" : cause.Message;
                throw new MusterException(ErrorCode.Network, 0, $"no reply from {url}: {why}", cause);
            }
        }

        private static Response Interpret(Call call, HttpResponseMessage response, Dictionary<string, object?>? body)
        {
            string? Header(string name) => response.Headers.TryGetValues(name, out var values) ? values.First() : null;
            int? Secs(string name) => int.TryParse(Header(name), out var secs) && secs > 0 ? secs : (int?)null;

            var status = (int)response.StatusCode;
            if ((status == 304 && call.ETag != null) || (response.IsSuccessStatusCode && body != null))
            {
                return new Response(body, Header("ETag"), Secs("X-Poll-Interval"));
            }
            var reply = new ErrorReply(body ?? Call.Object());
            var error = reply.ErrorCode != null
                ? new MusterException(reply, status)
                : new MusterException(ErrorCode.UnexpectedReply, status, $"got a {status} that is not from Muster: check the URL and any proxy");
            error.RetryAfter = TimeSpan.FromSeconds(Secs("Retry-After") ?? 0);
            throw error;
        }
    }
}
