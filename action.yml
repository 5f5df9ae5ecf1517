name: Lattice
description: Judges a pull request against its specs, under the base branch's rules.

inputs:
  base:
    description: The branch to judge against. Needed only for events other than pull_request and merge_group.
    default: ""
  sandbox:
    description: With true, commands run under bubblewrap, which the job must install.
    default: "false"

outputs:
  verdict:
    description: pass, fail, needs_human or error.
    value: ${{ steps.judge.outputs.verdict }}
  record:
    description: The path of the JSON record.
    value: ${{ steps.judge.outputs.record }}
  sarif:
    description: The path of the SARIF log.
    value: ${{ steps.judge.outputs.sarif }}
  junit:
    description: The path of the JUnit XML.
    value: ${{ steps.judge.outputs.junit }}

# Every value reaches a script through env, so none can become part of it.
runs:
  using: composite
  steps:
    - name: Find the commits
      id: commits
      shell: bash
      env:
        BASE_BRANCH: ${{ inputs.base || github.event.pull_request.base.ref }}
        BASE_SHA: ${{ github.event.merge_group.base_sha }}
        HEAD_SHA: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha || github.sha }}
      run: |
        refuse() {
          echo "::error title=Lattice::$1"
          exit 3
        }
        [[ $GITHUB_EVENT_NAME != pull_request_target ]] || refuse "Use pull_request: pull_request_target would hand the repository's secrets to the pull request's code."
        [[ $BASE_SHA$BASE_BRANCH ]] || refuse "This event names no base. Set the input base."
        shallow=$(git rev-parse --is-shallow-repository) || refuse "There is no repository here. Run actions/checkout first."
        base=${BASE_SHA:-refs/remotes/origin/$BASE_BRANCH}
        wanted=("${BASE_SHA:-+refs/heads/$BASE_BRANCH:$base}" "$HEAD_SHA")
        [[ $shallow == false ]] || wanted=(--unshallow "${wanted[@]}")
        if [[ $shallow == true ]] || ! git rev-parse "$base^{commit}" "$HEAD_SHA^{commit}" &>/dev/null; then
          git fetch --quiet --no-tags --no-recurse-submodules origin "${wanted[@]}" || refuse "The history could not be fetched. Check out with fetch-depth: 0."
        fi
        printf 'base=%s\nhead=%s\n' "${base#refs/remotes/}" "$HEAD_SHA" >>"$GITHUB_OUTPUT"

    - name: Build the judge
      id: build
      shell: bash
      env:
        GOTOOLCHAIN: auto
        GOWORK: "off"
        CGO_ENABLED: "1"
      run: |
        judged=$(git rev-parse --show-toplevel)
        cd "$GITHUB_ACTION_PATH"
        if [[ $(git rev-parse --show-toplevel 2>/dev/null) == "$judged" ]]; then
          echo "::error title=Lattice::The action is part of the repository under judgment, so a change could rewrite its judge. Use it as OWNER/REPOSITORY@COMMIT."
          exit 3
        fi
        folder=$(mktemp -d "$RUNNER_TEMP/lattice.XXXXXX")
        go build -buildvcs=false -o "$folder/lattice" ./cmd/lattice
        echo "folder=$folder" >>"$GITHUB_OUTPUT"

    - name: Judge
      id: judge
      shell: bash
      env:
        LATTICE_FOLDER: ${{ steps.build.outputs.folder }}
        LATTICE_BASE: ${{ steps.commits.outputs.base }}
        LATTICE_HEAD: ${{ steps.commits.outputs.head }}
        LATTICE_SANDBOX: ${{ inputs.sandbox }}
        LATTICE_DESCRIPTION: ${{ github.event.pull_request.body }}
      run: |
        out=$LATTICE_FOLDER
        status=0
        "$out/lattice" judge --ci --base="$LATTICE_BASE" --head="$LATTICE_HEAD" --description="$LATTICE_DESCRIPTION" --sandbox="$LATTICE_SANDBOX" \
          --json-out="$out/record.json" --sarif-out="$out/lattice.sarif" --junit-out="$out/junit.xml" || status=$?
        verdicts=(pass fail needs_human)
        printf '%s\n' "verdict=${verdicts[status]:-error}" "record=$out/record.json" "sarif=$out/lattice.sarif" "junit=$out/junit.xml" >>"$GITHUB_OUTPUT"
        exit "$status"
