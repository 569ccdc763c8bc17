"""A coding agent's interface in small. It shows its state by argv[1]: osc, title, screen or hook.

"work" spins until the file go exists, "ask" shows a permission prompt that Enter approves and n refuses,
"arm" makes one come up at the next input, and "quit" ends it. The file heard gets what was submitted.
"""
import base64, json, os, select, subprocess, sys, tty

style, question = sys.argv[1], "Allow rm: é?"
hooks = {"idle": "SessionStart", "working": "UserPromptSubmit", "blocked": "PermissionRequest", "done": "Stop"}
state, box, pending, armed, frame = None, "", b"", False, 0


def out(text):
    os.write(1, text.encode())


def heard(line):
    with open("heard", "a") as file:
        print(line, file=file)


def become(new):
    global state
    state = new
    out("\x1b[2J\x1b[H" + {"blocked": "│ " + question, "working": "Thinking"}.get(state, "it said Allow it?\r\n> "))
    if style == "osc":
        out(f"\x1b]7501;state={state}:app=fake:kind=permission:msg={base64.b64encode(question.encode()).decode()}\x1b\\")
    elif style == "title":
        out(f"\x1b]0;{state} now\x07")
    elif style == "hook":
        fields = {"hook_event_name": hooks[state], "session_id": "c1", "tool_input": {"command": question}}
        subprocess.run(["localterm", "hook"], input=json.dumps(fields).encode(), check=True)


def key(char):
    global box, armed
    if state == "blocked":
        if char in "\rn":
            heard("APPROVED" if char == "\r" else "refused")
            become("done")
    elif char != "\r":
        box += char
        out(char)
    else:
        text, box = box, ""
        heard(ascii(text).strip("'"))
        if text == "quit":
            out("\x1b[?2004l")
            sys.exit()
        armed = text == "arm"
        become("working")
        if text != "work":
            become("blocked" if text == "ask" else "done")


heard(" ".join(["started"] + sys.argv[2:]))
tty.setraw(0)
out("\x1b[?2004h")
become("idle")
while True:
    if not select.select([0], [], [], 0.05 if state == "working" else None)[0]:
        frame += 1
        out(f"\rThinking {'long ' * (frame > 25)}{frame}")
        if os.path.exists("go"):
            become("done")
        continue
    if armed:
        armed, box = False, ""
        become("blocked")
    pending += os.read(0, 65536)
    while pending:
        if not pending.startswith(b"\x1b[200~"):
            key(chr(pending[0]))
            pending = pending[1:]
        elif b"\x1b[201~" in pending:
            paste, pending = pending[6:].split(b"\x1b[201~", 1)
            if state != "blocked":
                box += paste.decode().replace("\r", "\n")
                out(paste.decode())
        else:
            break
