# shellcheck shell=bash disable=SC1003,SC1090,SC1091,SC2016,SC2139,SC2154,SC2319
# Loads the user's files, then the hooks. The __lt_ settings are written above this line.

__lt_version=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))

# A login shell reads this file only as $ENV, in POSIX mode. That has done its job now.
if [ -n "${__lt_env+set}" ]; then
	set +o posix
	shopt -u inherit_errexit 2>/dev/null
	if [ -n "$__lt_env" ]; then ENV=$__lt_env; else unset ENV; fi
	[ -n "$__lt_histfile" ] || HISTFILE=~/.bash_history
fi

# Bash cuts the history file whenever HISTFILESIZE is assigned. The odd spelling tells this from a user's own /dev/null.
__lt_histfile=${HISTFILE-}
HISTFILE=/dev/./null

if [ "$__lt_login" = true ]; then
	__lt_path=${PATH-}
	[ -r /etc/profile ] && . /etc/profile
	# If that has dropped or reordered the caller's entries, they go back in front of its own.
	if [[ :${PATH-}: != *:"$__lt_path":* ]]; then
		__lt_rest=${PATH-}:
		while [[ -n $__lt_rest ]]; do
			[[ :$__lt_path: == *:"${__lt_rest%%:*}":* ]] || __lt_path=${__lt_path:+$__lt_path:}${__lt_rest%%:*}
			__lt_rest=${__lt_rest#*:}
		done
		PATH=$__lt_path
	fi
	__lt_files=(~/.bash_profile ~/.bash_login ~/.profile ~/.bashrc)
else
	__lt_files=(~/.bashrc)
fi
for __lt_file in "${__lt_files[@]}"; do
	[ -r "$__lt_file" ] && break
done
[ -r "$__lt_file" ] && . "$__lt_file"

# It also cuts it next, and as it exits. The limit that the user means may stand in a file that did not load.
HISTFILESIZE=
[[ ${HISTFILE-} != /dev/./null* ]] || HISTFILE=$__lt_histfile${HISTFILE#/dev/./null}
shopt -s histappend
unset __lt_env __lt_histfile __lt_login __lt_files __lt_file __lt_rest __lt_path

# Shims may have come or gone since the shell started.
__lt_use_shims() {
	[[ -d $__lt_shims ]] || return 0
	local rest=:${PATH-}:
	rest=${rest//:"$__lt_shims":/:}
	PATH=$__lt_shims${rest%:}
	builtin hash -r || :
}

# Without a UTF-8 locale, readline takes the bytes of a letter such as é for editing keys.
__lt_read_any_byte() {
	local letter=$'\xc3\xa9'
	((${#letter} == 1)) || builtin bind 'set convert-meta off' 'set input-meta on' 'set output-meta on'
}

# Runs before the user's hooks where it can, since themes print a part of the prompt from those.
__lt_begin() {
	local code=${__lt_code-$?} codes=("${PIPESTATUS[@]}") replay status
	# An error or Ctrl-C has cut an exec short of its own end mark. Bash 3.2 gives 1 for both.
	status=$code
	((__lt_version >= 400 || code != 1)) || status=aborted
	[[ -z ${__lt_nonce-} ]] || builtin printf '\e]7770;end;%s;%s\a' "$__lt_nonce" "$status"
	builtin unset __lt_nonce
	builtin printf '\e]133;D;%s\a\e]133;A\a' "$code"
	__lt_begun=${PATH-}${DIRENV_DIFF-}
	__lt_codes=("${codes[@]}")
	# Only a pipeline gives the user's hooks their PIPESTATUS back, and none in a function or an eval does. One in an alias does.
	if ((${#codes[@]} > 1)) && [[ $code == "${codes[${#codes[@]} - 1]}" || -o pipefail ]]; then
		builtin printf -v replay '| __lt_return %s ' "${codes[@]}"
		builtin alias __lt_replay="${replay#|}"
	fi
	return "$code"
} >/dev/tty

__lt_return() { return "$1"; }

# This runs where there is no alias of its name.
__lt_replay() { return "$?"; }

# Runs after the user's hooks.
__lt_prompt() {
	local code=$? dir=${PWD-} end='\[\e]133;B\a\]'
	if [[ -z ${__lt_begun+set} ]]; then
		__lt_code=$code __lt_begin || :
	elif [[ $__lt_begun != "${PATH-}${DIRENV_DIFF-}" ]]; then
		builtin printf '\e]133;A\a' # what a hook says as it changes the environment is output
	fi
	builtin unset __lt_begun
	builtin unalias __lt_replay 2>/dev/null || :
	__lt_use_shims
	__lt_read_any_byte || :
	dir=${dir//%/%25} dir=${dir// /%20} dir=${dir//$'\n'/%0A} dir=${dir//[[:cntrl:]]/?}
	builtin printf '\e]7;file://%s\a' "${HOSTNAME-}$dir"
	# Each time, since themes set these again. A nested shell must not inherit them.
	PS1=${PS1-}
	PS1=${PS1//"$end"/}
	local unpaired=${PS1//\\\\/}
	[[ $unpaired != *\\ ]] || PS1+='\\\' # it would escape the mark
	PS1+=$end
	[[ ${PS2-} == *'133;A;k=s'* ]] || PS2='\[\e]133;A;k=s\a\]'${PS2-}
	((__lt_version < 404)) || [[ ${PS0-} == *'\e]133;C\a'* ]] || PS0=${PS0-}'\e]133;C\a'
	export -n PS0 PS1 PS2
	[[ ${HISTIGNORE-} == *__lt_exec* ]] || HISTIGNORE=${HISTIGNORE:+$HISTIGNORE:}'*__lt_exec*'
	__lt_install
	# bash-preexec takes the next command after its own last hook for the user's, and has just seen this one.
	[[ -z ${__bp_preexec_interactive_mode+set} ]] || ((__lt_version < 404)) || __bp_preexec_interactive_mode=on
} >/dev/tty

# Bash before 4.4, such as Apple's, has no PS0. A DEBUG trap marks the command's start, and then gives way to the user's own.
# This takes what `trap -p DEBUG` prints, and makes that trap's text. It ends by giving $_ and PIPESTATUS back.
__lt_make_trap() {
	local replay
	builtin printf -v replay '| __lt_return %s "$__lt_last" ' "${__lt_codes[@]}"
	__lt_untrap="builtin ${1:-trap - DEBUG}"
	builtin eval "builtin set -- $1"
	__lt_trap=${3-}$'\n''{ __lt_last=$_; if __lt_start; then builtin eval "$__lt_untrap"; : "$__lt_last"; '
	__lt_trap+=${replay#|}'&& case : in esac; else : "$__lt_last"; fi; case : in esac; } 2>/dev/null'
	# Only with -T does the trap see a command in parentheses. The user's would then run within the prompt too.
	if (($# == 0)) && [[ $- != *T* ]]; then
		__lt_untrap+='; builtin set +T'
		builtin set -T
	fi
}

# Fails for what a key runs, since the command is still to come. A substitution within the prompt has a trap of its own.
__lt_start() {
	[[ -z ${COMP_LINE+set} && -z ${READLINE_LINE+set} ]] || return 1
	((BASH_SUBSHELL == 0)) || [[ -t 1 ]] || return 0
	[[ $BASH_COMMAND == __lt_begin ]] || builtin printf '\e]133;C\a' >/dev/tty
}

# Puts our hooks around the user's, which may have changed.
# shellcheck disable=SC2128,SC2178,SC2179
__lt_install() {
	# bash-preexec knows a hook by a line of its own. Unlike `:`, an empty `case` leaves PIPESTATUS alone.
	local first=$'{ {\n__lt_begin\n} && :; } 2>/dev/null\n{ __lt_replay && case : in esac; } 2>/dev/null'
	local last=$'{\n__lt_prompt\n} 2>/dev/null || :' index=0
	if ((__lt_version < 404)); then # a trap that a function sets may not outlast it
		# No command may follow, so an expansion within the trap's closing comment is what arms bash-preexec here.
		last+=$'\n''{ __lt_make_trap "$(builtin trap -p DEBUG)"; '
		last+='builtin trap -- "$__lt_trap # ${__bp_preexec_interactive_mode+${__bp_preexec_interactive_mode:=on}}" DEBUG; } 2>/dev/null'
	fi
	if ((__lt_version < 501)); then
		local hooks=${PROMPT_COMMAND-}
		[[ $hooks != "$first"*"$last" ]] || return 0
		hooks=${hooks//"$first"/:}
		hooks=${hooks//"$last"/:}
		PROMPT_COMMAND=$first$'\n'$hooks$'\n'$last
		return 0
	fi
	[[ ${PROMPT_COMMAND[*]-} != "${__lt_installed-none}" ]] || return 0
	for index in "${!PROMPT_COMMAND[@]}"; do
		[[ ${PROMPT_COMMAND[index]} != "$last" ]] || builtin unset 'PROMPT_COMMAND[index]'
	done
	if [[ -n ${PROMPT_COMMAND[*]-} ]]; then
		PROMPT_COMMAND=${PROMPT_COMMAND-}
		PROMPT_COMMAND=${PROMPT_COMMAND//"$first"/:}
		PROMPT_COMMAND=${PROMPT_COMMAND#:$'\n'}
		PROMPT_COMMAND=$first$'\n'$PROMPT_COMMAND
	fi
	# A place of its own in the array outlasts a later PROMPT_COMMAND=...
	PROMPT_COMMAND[index + 100]=$last
	__lt_installed=${PROMPT_COMMAND[*]}
}

# Each exec ends with this, in case its command has removed the hooks.
__lt_done() {
	builtin unset __lt_nonce
	__lt_install
}
__lt_done
