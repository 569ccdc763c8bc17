package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// flagsFirst moves a verb's flags before its arguments, which is the only order that the parser knows.
// `--` ends the flags.
func flagsFirst(root *verb, args []string) ([]string, error) {
	if len(args) > 0 && args[0] == "help" {
		return slices.Concat(args[1:], []string{"--help"}), nil
	}
	v, depth := root.descend(args)
	if v.Action == nil {
		return args, nil
	}
	path := args[:depth]
	command := "localterm " + strings.Join(path, " ")
	var flags, arguments, seen []string
	for i := depth; i < len(args); i++ {
		arg := args[i]
		name, isFlag := flagName(arg)
		if arg == "--" {
			arguments = append(arguments, args[i+1:]...)
			break
		}
		if !isFlag && v.ArgsEndFlags {
			arguments = args[i:]
			break
		}
		if !isFlag {
			arguments = append(arguments, arg)
			continue
		}
		if name == "help" || name == "h" {
			return slices.Concat(path, []string{"--help"}), nil
		}
		if isLetterWithNumber(arg) && v.flag(name[:1]) != nil {
			arg = arg[:2] + "=" + arg[2:]
			name = name[:1]
		}
		flag := v.flag(name)
		if flag == nil {
			return nil, misuse(command, unknownFlag(v, arg))
		}
		if advice, single := v.SingleFlags[name]; single && slices.Contains(seen, name) {
			return nil, usageError(fmt.Sprintf("--%s is given twice: %s", name, advice))
		}
		seen = append(seen, name)
		flags = append(flags, arg)
		if valueFollows(flag, arg) {
			i++
			if i == len(args) {
				return nil, misuse(command, arg+" needs a value")
			}
			flags = append(flags, args[i])
		}
	}
	return slices.Concat(path, flags, []string{"--"}, arguments), nil
}

// flagName says whether arg is a flag, and which. "-5", "- item" and "-- a comment" are text.
func flagName(arg string) (name string, isFlag bool) {
	name, hasDash := strings.CutPrefix(arg, "-")
	name = strings.TrimPrefix(name, "-")
	name, _, _ = strings.Cut(name, "=")
	startsWithLetter := name != "" && isASCIILetter(name[0])
	isOneWord := !strings.ContainsAny(name, " \n")
	return name, hasDash && startsWithLetter && isOneWord
}

// isLetterWithNumber is true of a flag such as -C3.
func isLetterWithNumber(arg string) bool {
	return len(arg) > 2 && len(strings.TrimRight(arg, "0123456789")) == 2
}

func isASCIILetter(b byte) bool { return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' }

// valueFollows says whether the word after arg is the flag's value.
func valueFollows(flag cli.DocGenerationFlag, arg string) bool {
	return flag.TakesValue() && !strings.Contains(arg, "=")
}
