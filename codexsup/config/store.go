package config

import "strings"

// storeURL fails when the URL is out of reach, since the state folder's own
// store would silently stand in for it.
func storeURL(f field) string {
	address := f.only("url").at("url")
	url, err := address.secret()
	switch {
	case err != nil:
		address.fail("%v", err)
	case url != "" && !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://"):
		address.fail("it must begin with postgres://; leave it out to keep the store in the state folder")
	}
	return url
}
