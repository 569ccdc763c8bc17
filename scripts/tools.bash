# Sourced by the other scripts: finds and installs the outside programs that they run. It keeps to what bash 3.2 knows.

is_root() { ((EUID == 0)); }

have() { command -v "$1" >/dev/null; }

# Root's cache is not in its home, because some tests run what is in it as another user.
if is_root; then
	tool_cache=/var/cache/localterm
else
	tool_cache=${XDG_CACHE_HOME:-$HOME/.cache}/localterm
fi

is_macos() { [[ $OSTYPE == darwin* ]]; }

# from_homebrew PACKAGE... takes Debian's names. It fails if one has no formula, or is of no use on a Mac.
from_homebrew() {
	local package status=0
	for package; do
		case $package in
		nodejs | npm) package=node ;;
		ipython3) package=ipython ;;
		zbar-tools) package=zbar ;;
		groff-base) package=groff ;;
		whiptail) package=newt ;;
		fish | htop | tmux | neovim | fzf | dialog | shellcheck) ;;
		*)
			status=1
			continue
			;;
		esac
		brew install --quiet "$package" >&2 || status=1
	done
	return $status
}

# want PROGRAM[:PACKAGE]... installs the missing ones with apt where it may, or in CI with Homebrew, and names the rest.
want() {
	local entry packages=()
	for entry; do
		have "${entry%:*}" || packages+=("${entry#*:}")
	done
	((${#packages[@]})) || return 0
	if is_root && have apt-get; then
		echo "installing ${packages[*]}" >&2
		apt-get -qq -o DPkg::Lock::Timeout=120 update >&2 || true # one stale source need not matter
		DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 install -y \
			--no-install-recommends "${packages[@]}" >/dev/null && return 0
	elif [[ ${CI:-} == true ]] && is_macos && have brew; then
		from_homebrew "${packages[@]}" && return 0
	fi
	for entry; do
		have "${entry%:*}" || echo "not installed: ${entry#*:}" >&2
	done
	return 1
}

# from_conda_forge PACKAGE VERSION installs into $tool_cache/PACKAGE-VERSION.
from_conda_forge() {
	have micromamba || return 1
	echo "installing $1 $2" >&2
	(umask 022 && micromamba create -y -q -p "$tool_cache/$1-$2" --override-channels -c conda-forge "$1=$2" >&2)
}

want_python_3_13() {
	local python=$tool_cache/python-3.13/bin/python3.13
	if [[ ! -x $python ]]; then
		# Being on PATH is not enough: a version manager's shim may have nothing behind it.
		if ! is_root && python3.13 -V &>/dev/null; then
			return 0
		elif ! { is_root && from_conda_forge python 3.13; }; then
			python3.13 -V &>/dev/null && return 0
			echo "not installed: python3.13 (root gets it through micromamba)" >&2
			return 1
		fi
	fi
	# A folder with only this link, so that python3 stays what it was.
	(umask 022 && mkdir -p "$tool_cache/bin")
	[[ -L $tool_cache/bin/python3.13 ]] || ln -sf "$python" "$tool_cache/bin/python3.13"
	PATH=$tool_cache/bin:$PATH
}

# want_inquirer installs a library of menus for Node, which $tool_cache/inquirer then leads to.
want_inquirer() {
	local version=7.8.0
	local dir=$tool_cache/inquirer-$version
	[[ $tool_cache/inquirer -ef $dir ]] && return 0
	(umask 022 && npm install --prefix "$dir" --silent --ignore-scripts --no-audit --no-fund "@inquirer/prompts@$version" >&2 &&
		ln -sfn "$dir" "$tool_cache/inquirer") && return 0
	echo "not installed: inquirer (it needs npm)" >&2
	return 1
}

# want_programs installs the shells, REPLs, relays and menus of cmd/internal/programs.
want_programs() {
	local status=0 initdb=(/usr/lib/postgresql/*/bin/initdb) ipython=/usr/bin/ipython3
	is_macos && ipython=ipython3
	have initdb && initdb=(initdb)
	want bash zsh fish dash ksh tcsh python3 "$ipython:ipython3" node:nodejs irb:ruby jshell:default-jdk-headless \
		gdb sqlite3 psql:postgresql-client "${initdb[0]}:postgresql" \
		ssh:openssh-client /usr/sbin/sshd:openssh-server sudo su:util-linux script:bsdutils tmux \
		nvim:neovim fzf dialog whiptail jq || status=1
	want_python_3_13 || status=1
	want_inquirer || status=1
	return $status
}

# find_new_node sets $node to a Node of 22.19 or later, which serves only the coding agents.
find_new_node() {
	node=$tool_cache/nodejs-24/bin/node
	if [[ ! -x $node ]] && ! from_conda_forge nodejs 24; then
		node=$(node -p 'const [a, b] = process.versions.node.split("."); a * 100 + +b >= 2219 ? process.execPath : ""' 2>/dev/null) || true
	fi
	[[ -x $node ]]
}

# want_pi installs the coding agent pi into $pi_dir, with a Node that is new enough for it and serves
# nothing else. $tool_cache/pi runs it.
pi_version=1.10.0
pi_dir=$tool_cache/pi-$pi_version
want_pi() {
	local node
	[[ -x $pi_dir/pi && $tool_cache/pi -ef $pi_dir/pi ]] && return 0
	if find_new_node && (
		umask 022 && echo "installing pi $pi_version" >&2 &&
			PATH=${node%/*}:$PATH npm install --prefix "$pi_dir" --silent --ignore-scripts --no-audit --no-fund "@earendil-works/pi-coding-agent@$pi_version" >&2 &&
			printf '#!/bin/sh\nexec "%s" "%s" "$@"\n' "$node" "$pi_dir/node_modules/.bin/pi" >"$pi_dir/pi" &&
			chmod 755 "$pi_dir/pi" && ln -sf "$pi_dir/pi" "$tool_cache/pi"
	); then
		return 0
	fi
	echo "not installed: pi (it needs npm, and micromamba or Node 22.19)" >&2
	return 1
}

# want_mcp_client installs the client of the official TypeScript SDK for MCP, which $tool_cache/mcp-client then leads to.
want_mcp_client() {
	local version=2.6.0
	local dir=$tool_cache/mcp-client-$version
	[[ $tool_cache/mcp-client -ef $dir ]] && return 0
	(umask 022 && npm install --prefix "$dir" --silent --ignore-scripts --no-audit --no-fund "@modelcontextprotocol/client@$version" >&2 &&
		ln -sfn "$dir" "$tool_cache/mcp-client") && return 0
	echo "not installed: the TypeScript client for MCP (it needs npm)" >&2
	return 1
}

# want_claude installs Claude Code, whose program comes in a package for each platform. $tool_cache/claude is that.
claude_version=2.1.358
want_claude() {
	local dir=$tool_cache/claude-$claude_version program
	if [[ ! -d $dir/node_modules ]] && have npm; then
		echo "installing Claude Code $claude_version" >&2
		(umask 022 && npm install --prefix "$dir" --silent --ignore-scripts --no-audit --no-fund "@anthropic-ai/claude-code@$claude_version" >&2) || rm -rf "$dir"
	fi
	for program in "$dir"/node_modules/@anthropic-ai/claude-code-*/claude; do
		[[ -x $program ]] && ln -sf "$program" "$tool_cache/claude" && return 0
	done
	echo "not installed: Claude Code (it needs npm)" >&2
	return 1
}

# want_agent NAME PACKAGE VERSION PROGRAM installs a coding agent from npm. $tool_cache/NAME then runs the first file
# in its node_modules that the glob PROGRAM matches, with a Node that is new enough.
want_agent() {
	local name=$1 dir=$tool_cache/$1-$3 node
	[[ -x $dir/$name && $tool_cache/$name -ef $dir/$name ]] && return 0
	if find_new_node && (
		umask 022 && echo "installing $2 $3" >&2 &&
			PATH=${node%/*}:$PATH npm install --prefix "$dir" --silent --ignore-scripts --no-audit --no-fund "$2@$3" >&2 &&
			program=$(compgen -G "$dir/node_modules/$4" | sort | sed -n 1p) &&
			printf '#!/bin/sh\nPATH="%s:%s" exec "%s" "$@"\n' "${node%/*}" "\$PATH" "$program" >"$dir/$name" &&
			chmod 755 "$dir/$name" && ln -sf "$dir/$name" "$tool_cache/$name"
	); then
		return 0
	fi
	echo "not installed: $2 (it needs npm, and micromamba or Node 22.19)" >&2
	return 1
}

# want_agents installs those that cmd/e2e/realagent runs.
want_agents() {
	local status=0
	want_agent codex @openai/codex 0.177.3 .bin/codex || status=1
	want_agent gemini @google/gemini-cli 0.72.0 .bin/gemini || status=1
	want_agent opencode opencode-ai 1.19.5 'opencode-*-*/bin/opencode' || status=1 # from its package for this platform
	want_agent qwen @qwen-code/qwen-code 0.24.4 .bin/qwen || status=1
	return $status
}

# want_nfpm builds the maker of .deb and .rpm files, which $nfpm then is.
nfpm_version=2.45.2
nfpm=$tool_cache/nfpm-$nfpm_version/bin/nfpm
want_nfpm() {
	[[ -x $nfpm ]] && return 0
	echo "building nfpm $nfpm_version, which takes a minute once" >&2
	(umask 022 && GOBIN=${nfpm%/*} go install "github.com/goreleaser/nfpm/v2/cmd/nfpm@v$nfpm_version")
}
