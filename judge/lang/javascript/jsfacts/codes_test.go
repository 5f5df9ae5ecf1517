package jsfacts_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge/contract"
	"lattice/judge/contract/contracttest"
	"lattice/judge/lang/catalog"
)

func TestErrorCodes(t *testing.T) {
	facts := catalog.Facts(catalog.NewParser(), contracttest.Files{
		"base.ts": "export const BASE = 40000\nexport enum Colour { Red, ERROR = 'danger' }",
		"shared.ts": `import { BASE } from './base'
export enum ErrorCode { NotFound = BASE + 1, Gone, Late = compute() }
export const Errors = Object.freeze({
  NO_STOCK: { code: 50001, message: 'No stock' },
  auth: { EXPIRED: 'token_expired' },
  DENIED: 'You may not',
  LOCKED: '50002: Locked',
})
export class LimitException { 
  static all = {}; static FULL = new LimitException(601, 'It is full')
  constructor(readonly code: number, message: string) { LimitException.all[message] = this }
}
export type ApiErrorCode = 'TOO_BIG' | 'TOO_SMALL'`,
		"errors.js": "module.exports = { BUSY: 60001, 60002: 'Slow down' }",
		"pay.js": `const DECLINED = 70001, PORT = 8080
class LimitError extends Error { code = 'OVER_LIMIT' }
function pay(res) {
  // throw new AppError('COMMENTED')
  logger.error('LOGGED')
  res.json({ code: 'BAD_CARD', message: 'Bad card' })
  res.json({ code: 'US', name: 'United States' })
  res.json({ error: { code: 'not-found' } })
  if (res) throw new AppError(DECLINED, 402)
  throw new AppError(404, 'NO_CARD', 'No card')
}`,
	}, contract.ErrorCodes)
	found := map[bool][]string{}
	for _, code := range facts.ErrorCodes {
		found[code.Incidental] = append(found[code.Incidental], code.Name+"="+code.Value)
	}
	assert.ElementsMatch(t, []string{
		"NotFound=40001", "Gone=40002", "NO_STOCK=50001", "EXPIRED=token_expired", "DENIED=", "LOCKED=50002", "FULL=601", "=TOO_BIG", "=TOO_SMALL",
		"BUSY=60001", "=60002", "DECLINED=70001", "=OVER_LIMIT", "=BAD_CARD", "=NO_CARD", "=not-found",
	}, found[false])
	assert.ElementsMatch(t, []string{"BASE=40000", "Red=0", "PORT=8080"}, found[true])
	assert.Equal(t, []string{"gap in error_codes Late"}, contracttest.Show(nil, facts.Gaps...))
}
