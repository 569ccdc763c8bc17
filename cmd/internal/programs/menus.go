package programs

import "strings"

// A Menu is a program that draws a screen, or part of one, and waits for a key.
type Menu struct {
	Name  string
	Shell Program // where Text is typed
	Text  string
	Drawn []string // what stands on the screen then, also right of the cursor and below it
}

const inquirerScript = `require("@inquirer/prompts").select({message: "Which fruit?", choices: ["apple", "banana", "cherry"]})`

// Menus is the table of menus. Their words are in files, so that the echo of Text has none of them.
func Menus() []Menu {
	fruits := []string{"apple", "banana", "cherry"}
	shell := plainBash.
		WithFile("fruits", strings.Join(fruits, "\n")+"\n").
		WithFile("question", "Peel the fruit?").
		WithFile("menu.js", inquirerScript)
	with := func(setUp func(*Instance) error) Program {
		prepared := shell
		prepared.setUp = []func(*Instance) error{setUp}
		return prepared
	}
	return []Menu{
		{"nvim", with(need("nvim")), "nvim --clean -n fruits", fruits},
		{"fzf", with(need("fzf")), "fzf <fruits", append([]string{"3/3"}, fruits...)},
		{"fzf-height", with(need("fzf")), "fzf --height 10 --reverse <fruits", append([]string{"3/3"}, fruits...)},
		{"dialog", with(need("dialog")), `dialog --yesno "$(cat question)" 8 40`, []string{"Peel the fruit?", "Yes", "No"}},
		{"whiptail", with(need("whiptail")), `whiptail --yesno "$(cat question)" 8 40`, []string{"Peel the fruit?", "<Yes>", "<No>"}},
		{"inquirer", with(needInquirer), "node menu.js", append([]string{"Which fruit?"}, fruits...)},
	}
}

// IsDrawn says whether text has all that the menu draws.
func (m Menu) IsDrawn(text string) bool {
	for _, part := range m.Drawn {
		if !strings.Contains(text, part) {
			return false
		}
	}
	return true
}

func need(program string) func(*Instance) error {
	return func(*Instance) error {
		_, err := find(program)
		return err
	}
}

func needInquirer(in *Instance) error {
	modules := ToolCache() + "/inquirer/node_modules"
	if !exists(modules) {
		return missing("inquirer")
	}
	in.Env = append(in.Env, "NODE_PATH="+modules)
	return need("node")(in)
}
