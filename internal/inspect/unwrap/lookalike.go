package unwrap

import (
	"strings"
	"unicode/utf8"
)

// lookAlikes pairs characters with the ASCII ones that a reader takes them for.
var lookAlikes = [...]struct{ from, to string }{
	{"АВСЕНІЈКМОРԚЅТԜХУҮӀԌҺ", "ABCEHIJKMOPQSTWXYYIGH"},       // Cyrillic capitals
	{"асԁеһіјкӏорԛгѕѵԝхуүь", "acdehijklopqrsvwxyyb"},         // Cyrillic small letters
	{"ΑΒϹΕϜΗΙͿΚΜΝΟΡΤΧΥΖ", "ABCEFHIJKMNOPTXYZ"},               // Greek capitals
	{"αϲειϳκηορτυνωχγ", "aceijknoptuvwxy"},                   // Greek small letters
	{"օսհոզց", "ouhnqg"},                                     // Armenian
	{"ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ", "abcdefghijklmnoprstuvwyz"}, // Latin small capitals
	{"ɑɡıȷɩłŁøØđĐħ", "agijilLoOdDh"},                         // other Latin letters
	{"‐‒–−⁄∕。∶", "----//.:"},                                 // signs
}

func lookAlike(r rune) (byte, bool) {
	for _, row := range lookAlikes {
		if i := strings.IndexRune(row.from, r); i >= 0 {
			return row.to[utf8.RuneCountInString(row.from[:i])], true
		}
	}
	return 0, false
}
