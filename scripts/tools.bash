# Sourced by the other scripts: finds and installs the outside programs that they run.

is_root() { ((EUID == 0)); }

have() { command -v "$1" >/dev/null; }

# Root's cache is not in its home, because some tests run what is in it as another user.
if is_root; then
	tool_cache=/var/cache/localterm
else
	tool_cache=${XDG_CACHE_HOME:-$HOME/.cache}/localterm
fi

# want PROGRAM[:PACKAGE]... installs the missing ones with apt where it may, and names the rest.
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
	fi
	echo "not installed: ${packages[*]}" >&2
	return 1
}

# from_conda_forge PACKAGE VERSION installs into $tool_cache/PACKAGE-VERSION.
from_conda_forge() {
	have micromamba || return 1
	echo "installing $1 $2" >&2
	(umask 022 && micromamba create -y -q -p "$tool_cache/$1-$2" --override-channels -c conda-forge "$1=$2" >&2)
}
