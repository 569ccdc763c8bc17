# Completion of localterm for bash. In ~/.bashrc: eval "$(localterm completion bash)"
_localterm() {
	local kind candidate
	COMPREPLY=()
	while IFS= read -r candidate; do
		if [[ -z ${kind:-} ]]; then
			kind=$candidate
		else
			COMPREPLY+=("$candidate")
		fi
	done < <("${1/#\~/$HOME}" __complete --bash "$2" -- "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
	case ${kind:-} in
	words)
		# A session follows a remote's name. Without compopt, a second candidate keeps the blank away.
		[[ ${COMPREPLY[0]:-} != *: ]] || compopt -o nospace 2>/dev/null || ((${#COMPREPLY[@]} > 1)) || COMPREPLY+=("${COMPREPLY[0]} ")
		;;
	files) compopt -o default 2>/dev/null ;;
	directories) compopt -o dirnames 2>/dev/null ;;
	programs)
		compopt -o filenames 2>/dev/null
		while IFS= read -r candidate; do COMPREPLY+=("$candidate"); done < <(compgen -c -- "$2")
		;;
	esac
}
if type compopt &>/dev/null; then
	complete -F _localterm localterm
else # bash 3.2, as on macOS, offers files wherever there is nothing else
	complete -o default -F _localterm localterm
fi
