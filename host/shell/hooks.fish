# Fish reads this after the user's configuration. The __lt_ settings are written above this line.

function __lt_preexec --on-event fish_preexec
    printf '\e]133;C\a'
    # Shims may have come since the shell started.
    if test -d "$__lt_shims"; and test "$PATH[1]" != $__lt_shims
        set -l index (contains --index -- $__lt_shims $PATH); and set --erase PATH[$index]
        set -gx PATH $__lt_shims $PATH
    end
end

function __lt_postexec --on-event fish_postexec
    set -g __lt_code $status
    set -q __lt_nonce; and return
    # The prompt begins here, since themes print a part of it from their hooks.
    printf '\e]133;D;%s\a\e]133;A\a' $__lt_code
    set -g __lt_begun "$PATH $DIRENV_DIFF"
end

# Fish keeps a line with a syntax error at its prompt.
function __lt_posterror --on-event fish_posterror
    printf '\e]7770;rejected\a'
end

function __lt_prompt --on-event fish_prompt
    # Ctrl-C has cut an exec short of its own end mark. After `exit`, no prompt comes, and the shell's end tells.
    set -q __lt_nonce; and printf '\e]7770;end;%s;%s\a\e]133;D;%s\a' $__lt_nonce $__lt_code $__lt_code
    set --erase __lt_nonce
    printf '\e]7;file://%s%s\a' $hostname (string escape --style=url -- $PWD)
    # What a hook says as it changes the environment is output.
    test "$__lt_begun" = "$PATH $DIRENV_DIFF"; or printf '\e]133;A\a'
    set --erase __lt_begun
    # Each time, since themes and virtual environments define the prompt anew.
    if not functions fish_prompt | string match --quiet '*133;B*'
        set -g __lt_prompts (math 0$__lt_prompts + 1)
        functions --copy fish_prompt __lt_user_prompt_$__lt_prompts
        and eval "function fish_prompt; printf '%s\e]133;B\a' (__lt_user_prompt_$__lt_prompts | string collect); end"
    end
end
