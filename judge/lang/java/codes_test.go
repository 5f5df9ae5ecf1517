package java_test

import (
	"testing"

	"lattice/judge/contract"
)

func TestErrorCodes(t *testing.T) {
	check(t, contract.ErrorCodes, map[string]example{
		"constants": {files{
			"Ranges.java":     `class Ranges { static final int USERS = 40_000; static final String GREETING = "hello", MODE = "FAST"; static final long serialVersionUID = 1L; }`,
			"ErrorCodes.java": `interface ErrorCodes { int NO_USER = Ranges.USERS + (1 << 2), LOST = -0x10; String TAKEN = "user.taken", LEVEL_USER = "user", TEXT = "No such user"; }`},
			[]string{"(USERS=40000)", "(MODE=FAST)", "NO_USER=40004", "LOST=-16", "TAKEN=user.taken"}},
		"look-alikes": {files{"ErrorLogJob.java": `class ErrorLogJob { static final int DAYS = 1400, MAX_ERRORS = 1000; static final String FAIL = "1";
			void run() { log.error("E100"); throw new BizException(404, "Not here"); } }
			class QuotaException { enum Unit { KB } } enum CheckResultEnum { FINE }`},
			[]string{"(DAYS=1400)", "(MAX_ERRORS=1000)", "(FAIL=1)", "(KB=KB)", "(FINE=FINE)"}},
		"enums": {files{
			"UserError.java":  `enum UserError { GONE(HttpStatus.GONE, "U001", "Gone"), BAD(400, 40001, "Bad"), PLAIN(HttpStatus.CONFLICT, "It is taken"), BARE }`,
			"ResultCode.java": `@AllArgsConstructor enum ResultCode { SUCCESS("OK", 200); final String message; final int code; }`,
			"Color.java":      `enum Color { RED(1), BLUE }`},
			[]string{"GONE=U001", "BAD=40001", "PLAIN=PLAIN", "BARE=BARE", "SUCCESS=200", "(SUCCESS=OK)", "(RED=1)", "(BLUE=BLUE)"}},
		"computed in an enum": {files{
			"AError.java": `enum AError { A(1); static final int BASE = 5000; final int code; AError(int code) { this.code = BASE + code; } int getCode() { return code; } }`,
			"BError.java": `enum BError { B, C; String getCode() { return "E" + (100 + ordinal()); } }`,
			"CError.java": `enum CError { D(1); final int code; CError(int n) { code = Library.shift(n); } }`},
			[]string{"A=5001", "(BASE=5000)", "B=E100", "C=E101", "?"}},
		"a key": {files{"APIError.java": `enum APIError { EMPTY("cart.empty", "Empty.") }`}, []string{"EMPTY=EMPTY", "(EMPTY=cart.empty)"}},
		"objects": {files{"Known.java": `interface Known { ErrorCode NO_CART = new ErrorCode(1_002_000, "No cart"); ErrorCode FULL = ErrorCode.of("CART_FULL", "Full"); }`},
			[]string{"NO_CART=1002000", "FULL=CART_FULL"}},
		"given to errors": {files{
			"Numbers.java":       `class Numbers { static final int LATE = 7001; } `,
			"Reason.java":        `enum Reason { SOLD_OUT(7002) }`,
			"GoneException.java": `class GoneException extends BizException { GoneException() { super(7003, "Gone"); } }`,
			"Cart.java": `class Cart { Object a() { if (x) throw new BizException(Numbers.LATE); if (y) throw new BizException(Reason.SOLD_OUT);
				if (z) throw new ApiException(HttpStatus.CONFLICT, "CART_EMPTY"); return Result.fail(7004, "No"); } }`},
			[]string{"LATE=7001", "SOLD_OUT=7002", "=7003", "=CART_EMPTY", "=7004"}},
		"a library's base": {files{"ErrorCodes.java": `class ErrorCodes { static final int A = Library.BASE + 1; }`}, []string{"?"}},
	})
}
