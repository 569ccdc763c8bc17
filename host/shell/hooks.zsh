# This is read as .zshenv. It hands over to the user's own files, and sets the hooks up at
# the first prompt, when those have loaded. The __lt_ settings are written above this line.
if [[ -n $__lt_zdotdir ]]; then ZDOTDIR=$__lt_zdotdir; else unset ZDOTDIR; fi
[[ -r ${ZDOTDIR:-$HOME}/.zshenv ]] && source "${ZDOTDIR:-$HOME}/.zshenv"
[[ $__lt_login == true && -r ${ZDOTDIR:-$HOME}/.zprofile ]] && source "${ZDOTDIR:-$HOME}/.zprofile"
unset __lt_zdotdir __lt_login

__lt_setup() {
	emulate -L zsh
	# The caller's PATH goes back in front of what the user's files made of it.
	local -aU entries=(${(s.:.)__lt_path} $path)
	path=($entries)
	unset __lt_path
	zshaddhistory_functions+=(__lt_history)
}

__lt_prompt() {
	local code=$?
	(( ${+__lt_options} )) && options+=("${__lt_options[@]}") && unset __lt_options
	emulate -L zsh
	(( ${+__lt_path} )) && __lt_setup
	local dir=${${${${PWD//\%/%25}// /%20}//$'\n'/%0A}//[[:cntrl:]]/?}
	# An error or Ctrl-C has cut an exec short of its own end mark.
	[[ -n ${__lt_nonce-} ]] && builtin printf '\e]7770;end;%s;%s\a' $__lt_nonce $code
	unset __lt_nonce
	builtin printf '\e]133;D;%s\a\e]7;file://%s\a\e]133;A\a' $code $HOST$dir
	precmd_functions=(${precmd_functions:#__lt_prompt} __lt_prompt)
	preexec_functions=(${preexec_functions:#__lt_preexec} __lt_preexec)
	unset __lt_due
	[[ $PS2 == *'133;A;k=s'* ]] || PS2=$'%{\e]133;A;k=s\a%}'$PS2
	[[ $PS1 == *$'\e]133;B\a'* ]] || PS1+=$'%{\e]133;B\a%}'
	typeset -g +x PS1 PS2
} >/dev/tty

# The user's files and commands may replace the list of hooks. A scheduled event runs before the prompt all the same.
__lt_expect() {
	typeset -g __lt_due=1
	zmodload zsh/sched 2>/dev/null && sched +0 '${__lt_due+__lt_prompt}'
	return 0
}

__lt_preexec() {
	emulate -L zsh
	builtin printf '\e]133;C\a' >/dev/tty
	# Shims may have come since the shell started. Setting the path also drops the remembered commands.
	[[ -d $__lt_shims ]] && path=($__lt_shims ${path:#$__lt_shims})
	__lt_expect
}

__lt_history() {
	emulate -L zsh
	[[ $1 != *__lt_exec* ]]
}

__lt_done() { unset __lt_nonce }

precmd_functions+=(__lt_prompt)
__lt_expect
