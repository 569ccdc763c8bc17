#compdef localterm
# Completion of localterm for zsh. In ~/.zshrc, after compinit: eval "$(localterm completion zsh)"
_localterm() {
	local -a lines
	lines=("${(@f)$(${(Q)words[1]/#\~/$HOME} __complete -- "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
	[[ $lines[1] == words ]] || compset -P 1 '--*='
	case $lines[1] in
	files) _files ;;
	directories) _files -/ ;;
	programs) _command_names -e ;;
	words)
		shift lines
		lines=("${(@)lines//\\/\\\\}")
		lines=("${(@)lines//:/\\:}")
		lines=("${(@)lines/$'\t'/:}")
		local -a remotes=("${(@M)lines:#*\\::*}") # a session follows those, with no space
		lines=("${(@)lines:#*\\::*}")
		_describe localterm lines -- remotes -S ''
		;;
	esac
}
if [[ $funcstack[1] == _localterm ]]; then # loaded from fpath
	_localterm "$@"
else
	compdef _localterm localterm
fi
