# Completion of localterm for fish. In config.fish: localterm completion fish | source
function __localterm_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l program (string replace -r '^~' -- $HOME $words[1])
    set -e words[1]
    set -l lines (command $program __complete -- $words "$current" 2>/dev/null)
    set -l value (string replace -r -- '^--[^=]*=' '' "$current")
    set -l flag (string match -r -- '^--[^=]*=' "$current")
    switch "$lines[1]"
        case files
            string join \n -- "$flag"(__fish_complete_path "$value")
        case directories
            string join \n -- "$flag"(__fish_complete_directories "$value")
        case programs
            string join \n -- "$flag"(complete -C "$value")
        case words
            string join \n -- $lines[2..]
    end
end
complete -c localterm -e
complete -c localterm -f -a '(__localterm_complete)'
