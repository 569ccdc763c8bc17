# This is read as .zshenv. It hands over to the user's own files, and sets the hooks up at
# the first prompt, when those have loaded. The __lt_ settings are written above this line.

# Runs before the user's hooks where it can, since themes print a part of the prompt from those.
__lt_begin() {
	local code=$? codes="${pipestatus[*]}"
	[[ ${zsh_scheduled_events[*]-} == *__lt_prompt* ]] && return $code # it has run for this prompt
	(( ${+__lt_options} )) && options+=("${__lt_options[@]}") && unset __lt_options
	# After output without a newline, zsh has wrapped to a fresh row. Erasing it cuts it loose, before a hook prints there.
	local cut=
	[[ -o prompt_sp && -o prompt_cr ]] && cut=$'\e[J'
	emulate -L zsh
	# An error or Ctrl-C has cut an exec short of its own end mark.
	[[ -n ${__lt_nonce-} ]] && builtin printf '\e]7770;end;%s;%s\a' $__lt_nonce $code
	unset __lt_nonce
	builtin printf '\e]133;D;%s\a\e]133;A\a%s' $code $cut
	typeset -g __lt_begun=$PATH$DIRENV_DIFF
	# The event is a command, so it must end with the codes that the prompt and the next command ask for.
	local -a steps=("__lt_return "${^=codes})
	[[ $code == ${codes##* } ]] || steps=("__lt_return $code")
	local replay=${(j: | :)steps}
	(( code == 0 )) || replay+=' && :' # which is no error under errexit
	__lt_schedule "__lt_prompt; $replay"
	return $code
} >/dev/tty

__lt_return() { return $1 }

# A hook that fails keeps the others from running.
__lt_precmd() { __lt_begin || : }

# A scheduled event runs after all hooks, even if a command has replaced the list of those. It takes the place of our last one.
__lt_schedule() {
	emulate -L zsh
	zmodload zsh/sched 2>/dev/null || return 0
	local index=${zsh_scheduled_events[(I)*__lt_*]}
	(( index )) && sched -$index
	sched +0 $1
}

# Runs after the user's hooks.
__lt_prompt() {
	# Otherwise zsh would cut or replace the history file as it exits.
	(( ${SAVEHIST:-0} > 0 )) && SAVEHIST=1000000000 && setopt append_history
	__lt_mark_prompts
	__lt_install
	emulate -L zsh
	# What a hook says as it changes the environment is output.
	[[ $__lt_begun == "$PATH$DIRENV_DIFF" ]] || builtin printf '\e]133;A\a'
	unset __lt_begun
	local dir=${${${${PWD//\%/%25}// /%20}//$'\n'/%0A}//[[:cntrl:]]/?}
	builtin printf '\e]7;file://%s\a' $HOST$dir
	__lt_edit_in_utf8
	return 0
} >/dev/tty

# Each time, since themes set these again. A nested shell must not inherit them.
__lt_mark_prompts() {
	local open= close=
	[[ -o prompt_percent ]] && open='%{' close='%}'
	emulate -L zsh
	local end=$open$'\e]133;B\a'$close
	PS1=${PS1//$end}
	[[ -n $open && ${PS1//\%\%} == *% ]] && PS1=${PS1%\%} # it shows nothing, and would escape the mark
	PS1+=$end
	[[ $PS2 == *'133;A;k=s'* ]] || PS2=$open$'\e]133;A;k=s\a'$close$PS2
	typeset -g +x PS1 PS2
}

# Themes also set the prompt while it is shown, and have it drawn again.
__lt_reset_prompt() {
	__lt_mark_prompts
	zle .reset-prompt
}

__lt_install() {
	emulate -L zsh -o no_aliases
	typeset -ga precmd_functions preexec_functions zshaddhistory_functions
	precmd_functions=(__lt_precmd ${precmd_functions:#__lt_precmd})
	preexec_functions=(${preexec_functions:#__lt_preexec} __lt_preexec)
	zshaddhistory_functions=(__lt_history ${zshaddhistory_functions:#__lt_history})
	[[ -o zle && ${widgets[reset-prompt]-builtin} == builtin ]] && zle -N reset-prompt __lt_reset_prompt
	# This one runs before the list. A command in front of it keeps $? for it, but not the codes of a pipeline.
	if (( $+functions[precmd] )) && [[ $functions[precmd] != *(__lt_begin|pipestatus)* ]]; then
		functions[precmd]=$'__lt_begin && :\n'$functions[precmd]
	fi
}

# Without a UTF-8 locale, the line editor turns each byte of a letter such as é into a question mark, which is a glob.
# Commands get the user's own locale back.
__lt_edit_in_utf8() {
	local letter=$'\xc3\xa9' name
	(( $#letter == 1 )) && return
	typeset -g __lt_locale=${LC_ALL-}
	for name in C.UTF-8 en_US.UTF-8; do
		typeset -g LC_ALL=$name
		(( $#letter == 1 )) && return
	done
}

__lt_preexec() {
	emulate -L zsh
	builtin printf '\e]133;C\a' >/dev/tty
	if (( ${+__lt_locale} )); then
		LC_ALL=$__lt_locale
		[[ -n $LC_ALL ]] || unset LC_ALL
		unset __lt_locale
	fi
	# Shims may have come since the shell started. Setting the path also drops the remembered commands.
	[[ -d $__lt_shims ]] && path=($__lt_shims ${path:#$__lt_shims})
	__lt_schedule '__lt_begin && :'
}

__lt_history() {
	emulate -L zsh
	[[ $1 != *__lt_exec* ]]
}

__lt_done() { unset __lt_nonce }

__lt_use_zdotdir() {
	if [[ -n $__lt_zdotdir ]]; then ZDOTDIR=$__lt_zdotdir; else unset ZDOTDIR; fi
	unset __lt_zdotdir
}

__lt_dir=$ZDOTDIR
__lt_use_zdotdir
[[ -r ${ZDOTDIR:-$HOME}/.zshenv ]] && source "${ZDOTDIR:-$HOME}/.zshenv"
# Our .zprofile runs between the system's and the user's.
if [[ -o login && -o rcs ]]; then
	__lt_path=$PATH __lt_zdotdir=${ZDOTDIR-}
	ZDOTDIR=$__lt_dir
fi
unset __lt_dir
__lt_schedule '__lt_begin && :'
