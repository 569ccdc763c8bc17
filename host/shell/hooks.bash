# shellcheck shell=bash disable=SC1090,SC1091,SC2016,SC2154
# Loads the user's files, then the hooks. The __lt_ settings are written above this line.
if [ "$__lt_login" = true ]; then
	[ -r /etc/profile ] && . /etc/profile
	__lt_files=(~/.bash_profile ~/.bash_login ~/.profile ~/.bashrc)
else
	__lt_files=(~/.bashrc)
fi
for __lt_file in "${__lt_files[@]}"; do
	[ -r "$__lt_file" ] && break
done
[ -r "$__lt_file" ] && . "$__lt_file"

# The caller's PATH goes back in front of what those files made of it.
__lt_rest=${PATH-}:
while [[ -n $__lt_rest ]]; do
	[[ :$__lt_path: == *:"${__lt_rest%%:*}":* ]] || __lt_path=${__lt_path:+$__lt_path:}${__lt_rest%%:*}
	__lt_rest=${__lt_rest#*:}
done
PATH=$__lt_path
unset __lt_login __lt_files __lt_file __lt_rest __lt_path

# Shims may have come or gone since the shell started.
__lt_use_shims() {
	[[ -d $__lt_shims ]] || return 0
	[[ :${PATH-}: == *:"$__lt_shims":* ]] || PATH=$__lt_shims:${PATH-}
	builtin hash -r || :
}

__lt_prompt() {
	local code=${__lt_code-$?} dir=${PWD-}
	dir=${dir//%/%25} dir=${dir// /%20} dir=${dir//$'\n'/%0A} dir=${dir//[[:cntrl:]]/?}
	# An error or Ctrl-C has cut an exec short of its own end mark.
	[[ -z ${__lt_nonce-} ]] || builtin printf '\e]7770;end;%s;%s\a' "$__lt_nonce" "$code"
	unset __lt_nonce __lt_code
	__lt_use_shims
	builtin printf '\e]133;D;%s\a\e]7;file://%s\a\e]133;A\a' "$code" "${HOSTNAME-}$dir"
	# Each time, since themes set these again. A nested shell must not inherit them.
	[[ ${PS1-} == *'\[\e]133;B\a\]'* ]] || PS1=${PS1-}'\[\e]133;B\a\]'
	[[ ${PS2-} == *'133;A;k=s'* ]] || PS2='\[\e]133;A;k=s\a\]'${PS2-}
	[[ ${PS0-} == *'\e]133;C\a'* ]] || PS0=${PS0-}'\e]133;C\a'
	export -n PS0 PS1 PS2
	return "$code"
} >/dev/tty

# Each exec ends with this, in case its command has removed the hook.
# shellcheck disable=SC2128,SC2178
__lt_done() {
	unset __lt_nonce
	if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
		# A place of its own in the array outlasts a later PROMPT_COMMAND=...
		PROMPT_COMMAND[100]='{ __lt_prompt && :; } 2>/dev/null'
	elif [[ ${PROMPT_COMMAND-} != *__lt_prompt* ]]; then
		PROMPT_COMMAND='__lt_code=$?; (exit $__lt_code) && :'$'\n'${PROMPT_COMMAND-}$'\n''{ __lt_prompt && :; } 2>/dev/null'
	fi
}
__lt_done
HISTIGNORE=${HISTIGNORE:+$HISTIGNORE:}'*__lt_exec*'
