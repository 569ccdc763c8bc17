"""Stands in for cloudflared or ssh, by the name it is run under. It prints what they print, and proxies on loopback."""
import os, re, socket, sys, threading

program, home = os.path.basename(sys.argv[0]), os.environ["HOME"]
with open(home + "/tunnel-calls", "a") as calls:
    print(program, *sys.argv[1:], "askpass=" + os.environ.get("SSH_ASKPASS_REQUIRE", ""), file=calls)
target = int(re.search(r"127\.0\.0\.1:(\d+)", " ".join(sys.argv)).group(1))
door = socket.create_server(("127.0.0.1", 0))
name = "pid-%d-port-%d" % (os.getpid(), door.getsockname()[1])  # so that a test can find both
failing = os.path.exists(home + "/" + program + "-fails")

if program == "cloudflared":
    print("INF Terms: (https://www.cloudflare.com/website-terms/), see https://developers.cloudflare.com/", file=sys.stderr)
    if failing:
        sys.exit('failed to request quick Tunnel: Post "https://api.trycloudflare.com/tunnel": no route to host')
    print("INF |  https://%s.trycloudflare.com      |" % name, file=sys.stderr)
    print("INF Registered tunnel connection connIndex=0 protocol=quic", file=sys.stderr)
else:
    if failing:
        sys.exit("ssh: connect to host free.pinggy.io port 443: Network is unreachable")
    print("Upgrade at https://dashboard.pinggy.io")
    print("http://%s.run.pinggy-free.link\nhttps://%s.run.pinggy-free.link" % (name, name), flush=True)


def pump(source, sink):
    try:
        while data := source.recv(65536):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)
    except OSError:
        pass


while True:
    visitor, _ = door.accept()
    try:
        origin = socket.create_connection(("127.0.0.1", target))
    except OSError:
        visitor.close()
        continue
    for ends in (visitor, origin), (origin, visitor):
        threading.Thread(target=pump, args=ends, daemon=True).start()
