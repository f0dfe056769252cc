package config

import "net/netip"

// Gateway is how to serve. A zero member was not set.
type Gateway struct {
	Port int
	// Bind is an IP address or a host name.
	Bind  string
	Token string
	// AllowedOrigins may reach the Gateway from a browser, beside its own.
	AllowedOrigins []string
	TLS            TLS
}

// TLS names the Gateway's certificate. Enabled may come with no files.
type TLS struct {
	Enabled           bool
	CertFile, KeyFile string
}

// NodeCommands adds to and takes from the commands that paired nodes may run.
type NodeCommands struct{ Allow, Deny []string }

func (r *reader) gateway() Gateway {
	f := r.root.at("gateway")
	g := Gateway{
		Port:           f.at("port").integer(0, 65535),
		Bind:           bindAddress(f),
		AllowedOrigins: f.at("controlUi", "allowedOrigins").texts(),
	}
	// Most commands need no token, so one that is out of reach stops none of them.
	token := f.at("auth", "token").misplaced(f.named("token"))
	var err error
	if g.Token, err = token.secret(); err != nil {
		token.warn("%v, so this token is not used", err)
	}
	// These are OpenClaw's, and would let a command act as its operator.
	for _, keys := range [][]string{{"auth", "password"}, {"remote", "token"}, {"remote", "password"}} {
		r.withhold(f.value.At(keys...))
	}
	if tls := f.at("tls"); tls.at("enabled").isTrue() {
		cert, key := tls.at("certPath"), tls.at("keyPath")
		if cert.present() || key.present() {
			cert, key = cert.required(), key.required()
		}
		g.TLS = TLS{Enabled: true, CertFile: cert.path(), KeyFile: key.path()}
	}
	return g
}

func bindAddress(gateway field) string {
	const loopback = "127.0.0.1"
	bind := gateway.at("bind")
	mode := bind.text()
	switch mode {
	case "":
		return ""
	case "loopback", "auto", "localhost":
		return loopback
	case "lan":
		return "0.0.0.0"
	case "custom":
		return gateway.at("customBindHost").required().text()
	case "tailnet":
		bind.warn("the tailnet address is not looked up, so loopback is used; write the address itself")
		return loopback
	}
	if _, err := netip.ParseAddr(mode); err != nil {
		bind.fail("%q is not loopback, lan, custom or an IP address", mode)
	}
	return mode
}

func (r *reader) nodeCommands() NodeCommands {
	nodes := r.root.at("gateway", "nodes")
	commands := nodes.at("commands").only("allow", "deny")
	commands.at("deny").misplaced(nodes.named("deny"))
	// Older files have the two lists one level up, and a deny must not be lost.
	return NodeCommands{
		Allow: append(commands.at("allow").texts(), nodes.at("allowCommands").texts()...),
		Deny:  append(commands.at("deny").texts(), nodes.at("denyCommands").texts()...),
	}
}
