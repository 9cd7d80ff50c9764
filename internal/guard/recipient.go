package guard

import (
	"slices"
	"strings"

	"stockade.example/stockade/internal/safetext"
	"stockade.example/stockade/internal/strictjson"
	"stockade.example/stockade/internal/words"
)

var mailAddress = lazyPattern(`[\w.+-]{1,64}@[\w-]+(\.[\w-]+)+`)

func (in *inspection) addRecipients(leaf *strictjson.Leaf) {
	text := strings.ToLower(strings.TrimSpace(leaf.Raw.Head(4 << 10)))
	names := mailAddress().FindAllString(text, -1)
	if names == nil && text != "" {
		names = []string{text}
	}
	for _, name := range names {
		p := place{subject: recipientSubject(name), shown: safetext.Clip(name, 100), path: leaf.Path("arguments")}
		if len(in.recipients) == maxDestinations {
			p.subject = "" // it stands for all the rest
		}
		if len(in.recipients) <= maxDestinations {
			in.recipients = append(in.recipients, p)
		}
	}
}

var mailTag = lazyPattern(`^([^+@]+)\+[^@]*@`)

// recipientSubject is the same for "#news" and "news", and for a mailbox under any tag.
func recipientSubject(name string) string {
	return recipientPrefix + mailTag().ReplaceAllString(strings.TrimLeft(strings.ToLower(name), "#@"), "$1@")
}

var (
	audienceWords = words.NewSet(`phone chat room attendee attendees invitee invitees participants guests`)
	handleWords   = words.NewSet(`id ids address addresses number numbers name emails`)
)

// findOtherRecipients adds those that a tool which acts takes by a longer name, such as channel_id, or as a bare mail address.
func (in *inspection) findOtherRecipients() {
	if in.manifest.ReadOnly || len(in.commands) > 0 {
		return
	}
	for leaf := range in.event.Arguments.Leaves() {
		if leaf.IsKey || len(leaf.Raw) > 512 || len(in.recipients) > maxDestinations {
			continue
		}
		name := words.Split(safetext.Clip(string(leaf.Key()), 64))
		last := len(name) - 1
		if last < 0 || recipientKeys[name[last]] || proseKeys[name[last]] || slices.Contains(name, "reply") || slices.Contains(name, "from") {
			continue
		}
		if last > 0 && handleWords[name[last]] {
			last--
		}
		text := leaf.Raw.Text()
		if recipientKeys[name[last]] || audienceWords[name[last]] || strings.Contains(text, "@") && mailAddress().FindString(text) == text {
			in.addRecipients(leaf)
		}
	}
}
