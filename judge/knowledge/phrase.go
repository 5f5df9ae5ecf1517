package knowledge

import (
	"maps"
	"strings"
	"unicode"

	"lattice/judge/spec"
)

// phrase is the words of a text in lower case, each between spaces. Numbers
// are left out, and each Chinese character is a word.
type phrase string

func phraseOf(text string) phrase {
	var out strings.Builder
	for word := range strings.FieldsSeq(spec.Words(text)) {
		switch {
		case isHan(word):
			for _, character := range word {
				out.WriteString(" " + string(character))
			}
		case strings.ContainsFunc(word, unicode.IsLetter):
			out.WriteString(" " + word)
		}
	}
	return phrase(out.String() + " ")
}

func isHan(word string) bool {
	return strings.ContainsFunc(word, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

func (p phrase) has(part phrase) bool {
	return part != " " && strings.Contains(string(p), string(part))
}

// terms is a set of words that can tell one failure from another.
type terms map[string]bool

// terms takes Chinese by pairs of characters, since it has no spaces.
func (p phrase) terms() terms {
	found, previous := terms{}, ""
	for word := range strings.FieldsSeq(commonChinese.Replace(string(p))) {
		if isHan(word) {
			if previous != "" {
				found[previous+word] = true
			}
			previous = word
			continue
		}
		if previous = ""; len(word) > 2 && !common[word] && !common[strings.TrimSuffix(word, "s")] {
			found[strings.TrimSuffix(word, "s")] = true
		}
	}
	return found
}

func (t terms) shared(other terms) (count int) {
	for term := range t {
		if other[term] {
			count++
		}
	}
	return count
}

func (t terms) without(other terms) terms {
	maps.DeleteFunc(t, func(term string, _ bool) bool { return other[term] })
	return t
}

// common holds the words of any sentence, and of any failure.
var common = func() terms {
	words := terms{}
	for word := range strings.FieldsSeq(`
		about add after all also always and any are because been before but can cannot could did does each every first for from get had has
		have here how into its just may more must never new not nothing now one only other out same see set should than that the their them
		then there these they this too under use used was were what when where which while why will with without would you your
		actual applies assert assertion assertionerror build call change check code command criteria criterion equal err error exception
		exit exited expect expected fail failed failing failure false file fix found got guidance last line lint log make most nil none npm
		null output pass passed passing pitfall recent result return returned rule run running spec status step test traceback true unit
		value want warning`) {
		words[word] = true
	}
	return words
}()

var commonChinese = func() *strings.Replacer {
	var pairs []string
	for word := range strings.FieldsSeq(`测试 失败 错误 代码 必须 需要 应该 应当 不能 不要 没有 可以 检查 运行 执行 通过 文件 返回 期望 实际 验收 标准 的 了 是 在 和 与 时 请`) {
		pairs = append(pairs, strings.Join(strings.Split(word, ""), " "), "-")
	}
	return strings.NewReplacer(pairs...)
}()
