package promise

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"lattice/judge/contract"
	"lattice/judge/lazy"
	"lattice/judge/spec"
)

var (
	errorHeader = lazy.Regexp(`^((app|application|api|business|new) )?(errors?|err|biz|business) ?(codes?|id|no|number|key)( s)?$|^errno$|^(业务)?(错误|錯誤|异常)(码|碼|代码|代碼|编码)|^(业务|返回|响应)(状态)?码$`)
	// These name a column of codes only where errors are the subject.
	codeHeader   = lazy.Regexp(`^(errors?|codes?|(numeric|app|application|reason|result) code|value|number|代码|编码|码值|错误)$`)
	nameHeader   = lazy.Regexp(`^(error )?(name|identifier|constant|const|symbol|enum|key|reason)$|^(错误)?(标识|常量|枚举|名称)(名|符|值)?$`)
	statusHeader = lazy.Regexp(`^(http|status)( (status|code|状态码?))*$|^状态码$`)
	bareHeader   = lazy.Regexp(`^(code|error|代码|错误)$`)
	// In an interface, these say that the code beside them is an answer.
	answerHeader = lazy.Regexp(`^(meaning|message|msg|when|condition|cause|含义|提示(信息|语)?|消息|触发条件|原因)$`)
	errorsLabel  = lazy.Regexp(`^(errors?|error codes?|(failure|error) responses?|错误码|錯誤碼|(失败|错误)响应)$`)

	number = lazy.Regexp(`^(-?\d{1,18}|0[xX][0-9a-fA-F]{1,15})$`)
	// shouted is a symbol that nobody would take for a word: CART_EMPTY, E1001, AUTH-001.
	shouted = lazy.Regexp(`^[A-Z][A-Z0-9]*([_.][A-Z0-9]+)+$|^[A-Z]+(-[A-Z]+)*-?\d{3,}$`)
	symbol  = lazy.Regexp(`^[A-Za-z]\w*([_.]\w+)+$|^[A-Z]{4,}$|^(Err|Code)[A-Z]\w+$`)
	quoted  = lazy.Regexp("^`\"?[A-Za-z][\\w.-]*\"?`$")
	word    = lazy.Regexp("`[^`\\s]+`|\\{\\w+\\}|-?[\\w.-]*\\w")
	success = lazy.Regexp(`^((code|err|error) ?)?(ok|success|successful|succeeded|no error|none|n a|(请求|操作)?成功|正常|无)$`)
	// systemError is the operating system's code, which an application handles and does not define.
	systemError = lazy.Regexp(`^E(CONN(RESET|REFUSED|ABORTED)|TIMEDOUT|NOENT|NOTFOUND|NOSPC|ACCES|PERM|PIPE|EXIST|AGAIN|ADDRINUSE|HOSTUNREACH|OF)$`)
	requirement = lazy.Regexp(`^(N?FR|SC|REQ|AC|US)-\d+$`)
	setOff      = lazy.Regexp(`^~*\s*($|[-—–:(,=]|→)`)
	// afterCodes ends the codes that open a list item.
	afterCodes = lazy.Regexp(`:| - |—|→|,|\p{Han}`)
)

func (s *Set) readErrorCodes(lines []line) {
	seen := map[contract.ErrorCode]bool{}
	for _, l := range lines {
		if l.isAside() {
			continue
		}
		for _, code := range l.errorCodes() {
			if seen[code] {
				continue
			}
			seen[code], code.Place = true, l.place()
			if l.isRetired() {
				s.Gone = append(s.Gone, contract.Term{Part: contract.OfErrorCode, Code: code, Gone: true, Place: code.Place})
			} else {
				s.ErrorCodes = append(s.ErrorCodes, code)
			}
		}
	}
	// A code that one line gives in full is often repeated by its name or number alone.
	for code := range seen {
		if code.Name != "" && code.Value != "" {
			delete(seen, contract.ErrorCode{Name: code.Name})
			delete(seen, contract.ErrorCode{Value: code.Value})
		}
	}
	s.ErrorCodes = slices.DeleteFunc(s.ErrorCodes, func(code contract.ErrorCode) bool {
		return !seen[contract.ErrorCode{Name: code.Name, Value: code.Value}]
	})
}

func (l line) errorCodes() []contract.ErrorCode {
	if label, value := l.labelled(); errorsLabel().MatchString(label) && (l.Cells == nil || l.Header != nil) {
		return codesAmong(value)
	}
	if l.Header != nil {
		return l.rowCodes()
	}
	if !l.Item && l.Level == 0 || !l.setting.errors && (!l.setting.api || !extendsStatus(plain(word().FindString(l.Text)))) {
		return nil
	}
	if _, value := l.labelled(); extendsStatus(plain(value)) {
		if before, _, _ := strings.Cut(l.Text, ":"); codesAmong(before) == nil {
			return codeIn(value, "")
		}
	}
	opening := afterCodes().Split(l.Text, 2)[0]
	words := word().FindAllString(opening, 4)
	// The item must open with its code, after an HTTP status at most.
	for len(words) > 0 && (words[0] == "HTTP" || isStatus(plain(words[0]))) {
		words = words[1:]
	}
	if len(words) == 0 || len(codesAmong(words[0])) == 0 || len(words) > 3 && !shouted().MatchString(plain(words[0])) && !extendsStatus(plain(words[0])) ||
		success().MatchString(spec.Words(l.Text[len(opening):])) {
		return nil
	}
	// A name in lower case that opens a sentence is a field's.
	if first := plain(words[0]); unicode.IsLower(rune(first[0])) && !setOff().MatchString(l.Text[strings.Index(l.Text, words[0])+len(words[0]):]) {
		return nil
	}
	return paired(codesAmong(strings.Join(words[:min(len(words), 2)], " ")))
}

func (l line) rowCodes() []contract.ErrorCode {
	status, column := l.column(statusHeader()), l.column(errorHeader())
	// A column of HTTP statuses says that errors are the subject, unless it holds words such as "active".
	if column < 0 && (l.setting.errors || status >= 0 && l.column(codeHeader()) >= 0 && strings.ContainsAny(l.Cells[status], "45")) {
		if column = l.column(codeHeader()); column < 0 && status >= 0 {
			column = l.column(nameHeader())
		}
	}
	if column < 0 {
		column = l.answerColumn()
	}
	if column < 0 && l.rowRoutes() != nil {
		column = l.column(errorsLabel())
	}
	if column < 0 {
		return nil
	}
	if l.rowRoutes() != nil {
		return codesAmong(l.Cells[column])
	}
	statusText := ""
	if status >= 0 {
		statusText = plain(l.Cells[status])
	}
	if slices.ContainsFunc(l.Cells, func(cell string) bool { return success().MatchString(spec.Words(cell)) && !isNothing(cell) }) {
		return nil
	}
	codes := codeIn(l.Cells[column], statusText)
	// A sentence about what goes wrong may mention a setting or a count.
	if among := codesAmong(l.Cells[column]); codes == nil && len(word().FindAllString(l.Cells[column], -1)) <= len(among)+1 {
		codes = among
	}
	// A second column may give the other half of the code.
	for i, header := range l.Header[:min(len(l.Header), len(l.Cells))] {
		words := spec.Words(header)
		if i != column && len(codes) < 2 && (nameHeader().MatchString(words) || codeHeader().MatchString(words) || errorHeader().MatchString(words)) {
			if other := codeIn(l.Cells[i], statusText); len(codes) == 0 || len(other) == 1 && (other[0].Name == "") != (codes[0].Name == "") {
				codes = append(codes, other...)
			}
		}
	}
	return paired(codes)
}

// answerColumn finds the code in a table that never says "error code", or returns -1.
func (l line) answerColumn() int {
	if column := l.column(bareHeader()); column >= 0 {
		text := plain(l.Cells[column])
		isCode := shouted().MatchString(text) || number().MatchString(text) && len(text) >= 4
		if extendsStatus(text) || isCode && l.setting.api && l.column(answerHeader()) >= 0 {
			return column
		}
	}
	if column := l.column(statusHeader()); column >= 0 && extendsStatus(plain(l.Cells[column])) {
		return column
	}
	return -1
}

// extendsStatus recognises 40401 and 500102, but not a round amount such as 50000.
func extendsStatus(text string) bool {
	return len(text) >= 5 && number().MatchString(text) && text[0] >= '4' && isStatus(text[:3]) && !strings.HasSuffix(text, "000")
}

// isNothing recognises a cell such as "none" under Side effects, which does not make its row a success.
func isNothing(cell string) bool {
	return slices.Contains([]string{"none", "n a", "无"}, spec.Words(cell))
}

// codeIn reads a cell that holds one code and nothing else. A number such as
// 404 is a code only beside a different HTTP status.
func codeIn(cell, status string) []contract.ErrorCode {
	cell = strings.Trim(cell, "~")
	text := strings.Trim(plain(cell), `"'`)
	switch {
	case success().MatchString(spec.Words(text)), systemError().MatchString(text), requirement().MatchString(text):
		return nil
	case number().MatchString(text):
		value, _ := strconv.ParseInt(text, 10, 64)
		if strings.ContainsAny(text, "xX") {
			value, _ = strconv.ParseInt(text, 0, 64)
		}
		if value == 0 || isStatus(text) && (status == "" || strings.Contains(status, text)) {
			return nil
		}
		return []contract.ErrorCode{{Value: strconv.FormatInt(value, 10)}}
	case shouted().MatchString(text), symbol().MatchString(text), quoted().MatchString(cell):
		return []contract.ErrorCode{{Name: text}}
	default:
		return nil
	}
}

// codesAmong picks from running text only what cannot be a word, a count or an HTTP status.
func codesAmong(text string) []contract.ErrorCode {
	var codes []contract.ErrorCode
	for _, w := range word().FindAllString(text, -1) {
		bare := plain(w)
		if number().MatchString(bare) && len(bare) >= 4 || shouted().MatchString(bare) || bare != w && symbol().MatchString(bare) && !strings.Contains(bare, ".") {
			codes = append(codes, codeIn(w, "")...)
		}
	}
	return codes
}

// paired joins a name and a number that stand together.
func paired(codes []contract.ErrorCode) []contract.ErrorCode {
	if len(codes) == 2 && (codes[0].Name == "") != (codes[1].Name == "") {
		return []contract.ErrorCode{{Name: codes[0].Name + codes[1].Name, Value: codes[0].Value + codes[1].Value}}
	}
	return codes
}

func isStatus(text string) bool {
	status, err := strconv.Atoi(text)
	return err == nil && http.StatusText(status) != ""
}
