// Command pulumi-replay replays journals with Pulumi's own replayer, cut at every entry.
//
// Its argument is a file with a list of journals, each of which is `{"base": EXPORT, "entries": [...]}`. For each journal
// it prints a line with a list of exports: after one entry, after two, and so on. The list ends before an entry that
// is refused.
package main

import (
	"encoding/json"
	"log"
	"os"

	"github.com/pulumi/pulumi/pkg/v3/backend"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
)

type export struct {
	Version    int                   `json:"version"`
	Features   []string              `json:"features"`
	Deployment *apitype.DeploymentV3 `json:"deployment"`
}

type journal struct {
	Base    json.RawMessage   `json:"base"`
	Entries []json.RawMessage `json:"entries"`
}

func main() {
	text, err := os.ReadFile(os.Args[1])
	must(err)
	var journals []journal
	must(json.Unmarshal(text, &journals))
	for _, journal := range journals {
		exports := []export{}
		for length := 1; length <= len(journal.Entries); length++ {
			state, err := replay(journal.Base, journal.Entries[:length])
			if err != nil {
				log.Print(err)
				break
			}
			exports = append(exports, export{state.Version, state.Features, state.Deployment})
		}
		must(json.NewEncoder(os.Stdout).Encode(exports))
	}
}

// replay parses everything afresh, since the replayer changes what it is given.
func replay(baseText json.RawMessage, entries []json.RawMessage) (apitype.TypedDeployment, error) {
	var base export
	must(json.Unmarshal(baseText, &base))
	replayer := backend.NewJournalReplayer(base.Deployment)
	for _, text := range entries {
		var entry apitype.JournalEntry
		must(json.Unmarshal(text, &entry))
		if err := replayer.Add(entry); err != nil {
			return apitype.TypedDeployment{}, err
		}
	}
	return replayer.GenerateDeployment()
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
