package dashboard_test

import (
	"testing"

	"lattice/app/database/postgrestest"
)

func TestOnPostgres(t *testing.T) {
	postgrestest.Repeat(t,
		TestNoAnswerDependsOnARepositoryThatOneCannotRead, TestFiltersNarrowTheFiguresAndTheLists, TestPagesOfAListKeepTheFiltersAndMissNothing,
		TestARunsFiles, TestHostileTextStaysText, TestAnExportIsWholeAndOfOneRepository)
}
