# This is read as .zprofile, after the system's. If that has dropped or reordered entries of PATH, they go back in front of its own.
() {
	emulate -L zsh
	[[ :$PATH: == *:"$__lt_path":* ]] && return
	local -a before=("${(@s.:.)__lt_path}")
	path=("${before[@]}" ${path:|before})
}
unset __lt_path
__lt_use_zdotdir
if [[ -r ${ZDOTDIR:-$HOME}/.zprofile ]]; then source "${ZDOTDIR:-$HOME}/.zprofile"; fi
