# Fish reads this after the user's configuration. The __lt_ settings are written above this line.

# The caller's PATH goes back in front of what that made of it.
set __lt_path (string split --no-empty : -- $__lt_path)
for __lt_entry in $PATH
    contains -- $__lt_entry $__lt_path; or set --append __lt_path $__lt_entry
end
set -gx PATH $__lt_path
set --erase __lt_path __lt_entry

function __lt_preexec --on-event fish_preexec
    printf '\e]133;C\a'
    # Shims may have come since the shell started.
    if test -d "$__lt_shims"; and not contains -- $__lt_shims $PATH
        set -gx PATH $__lt_shims $PATH
    end
end

function __lt_postexec --on-event fish_postexec
    set -g __lt_code $status
    set -q __lt_nonce; or printf '\e]133;D;%s\a' $__lt_code
end

# Fish keeps a line with a syntax error at its prompt.
function __lt_posterror --on-event fish_posterror
    printf '\e]7770;rejected\a'
end

function __lt_prompt --on-event fish_prompt
    # Ctrl-C has cut an exec short of its own end mark. After `exit`, no prompt comes, and the shell's end tells.
    set -q __lt_nonce; and printf '\e]7770;end;%s;%s\a\e]133;D;%s\a' $__lt_nonce $__lt_code $__lt_code
    set --erase __lt_nonce
    printf '\e]7;file://%s%s\a\e]133;A\a' $hostname (string escape --style=url -- $PWD)
    # Each time, since themes and virtual environments define the prompt anew.
    if not functions fish_prompt | string match --quiet '*133;B*'
        set -g __lt_prompts (math 0$__lt_prompts + 1)
        functions --copy fish_prompt __lt_user_prompt_$__lt_prompts
        and eval "function fish_prompt; printf '%s\e]133;B\a' (__lt_user_prompt_$__lt_prompts | string collect); end"
    end
end
