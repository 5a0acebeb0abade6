package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// outputs has every output that the program reads, of whichever resource.
type outputs struct {
	pulumi.CustomResourceState

	Hex             pulumi.StringOutput `pulumi:"hex"`
	PrivateKeyPem   pulumi.StringOutput `pulumi:"privateKeyPem"`
	CertRequestPem  pulumi.StringOutput `pulumi:"certRequestPem"`
	CertPem         pulumi.StringOutput `pulumi:"certPem"`
	ValidityEndTime pulumi.StringOutput `pulumi:"validityEndTime"`
}

// component stands in for the SDKs that Pulumi would generate, and keeps the errors of its children.
type component struct {
	pulumi.ResourceState

	ctx *pulumi.Context
	err error
}

func newComponent(ctx *pulumi.Context, token, name string) *component {
	c := &component{ctx: ctx}
	c.err = ctx.RegisterComponentResource(token, name, c)
	return c
}

func (c *component) add(token, name string, inputs pulumi.Map, options ...pulumi.ResourceOption) *outputs {
	provider, _, _ := strings.Cut(token, ":")
	ref, err := c.ctx.GetOrRegisterPackageRef(provider, func() (*pulumirpc.RegisterPackageRequest, error) {
		folder, _ := c.ctx.GetConfig("pki:providers")
		path := folder + "/terraform-provider-" + provider
		value, err := json.Marshal(map[string]any{"local": map[string]string{"path": path}})
		return &pulumirpc.RegisterPackageRequest{
			Name:             "terraform-provider",
			Version:          "0.0.0-dev",
			Parameterization: &pulumirpc.Parameterization{Name: provider, Version: "0.0.0", Value: value},
		}, err
	})
	var resource outputs
	options = append(options, pulumi.Parent(c))
	c.err = errors.Join(c.err, err, c.ctx.RegisterPackageResource(token, name, inputs, &resource, ref, options...))
	return &resource
}

func (c *component) privateKey(name string) pulumi.StringOutput {
	inputs := pulumi.Map{"algorithm": pulumi.String("ECDSA"), "ecdsaCurve": pulumi.String("P256")}
	secrets := pulumi.AdditionalSecretOutputs([]string{"privateKeyOpenssh", "privateKeyPem", "privateKeyPemPkcs8"})
	return c.add("tls:index/privateKey:PrivateKey", name, inputs, secrets).PrivateKeyPem
}

func (c *component) write(kind, name string, content pulumi.StringOutput, mode string) {
	c.add("local:index/"+kind, name, pulumi.Map{
		"filename":       pulumi.String("out/" + name),
		"content":        content,
		"filePermission": pulumi.String(mode),
	}, pulumi.DeleteBeforeReplace(true))
}

func (c *component) finish(key string, value pulumi.Input) error {
	return errors.Join(c.err, c.ctx.RegisterResourceOutputs(c, pulumi.Map{key: value}))
}

func program(ctx *pulumi.Context) error {
	var hosts map[string]struct {
		Names, Addresses []string
		Days             int
	}
	text, _ := ctx.GetConfig("pki:hosts")
	if err := json.Unmarshal([]byte(text), &hosts); err != nil {
		return err
	}

	authority := newComponent(ctx, "pki:index:Authority", "ca")
	authorityKey := authority.privateKey("ca")
	suffix := authority.add("random:index/id:Id", "ca", pulumi.Map{"byteLength": pulumi.Int(4)}).Hex
	root := authority.add("tls:index/selfSignedCert:SelfSignedCert", "ca", pulumi.Map{
		"privateKeyPem":       authorityKey,
		"subjects":            pulumi.Array{pulumi.Map{"commonName": pulumi.Sprintf("Example authority %s", suffix)}},
		"isCaCertificate":     pulumi.Bool(true),
		"allowedUses":         pulumi.ToStringArray([]string{"cert_signing", "crl_signing"}),
		"validityPeriodHours": pulumi.Int(3650 * 24),
	}).CertPem
	authority.write("file:File", "ca.pem", root, "0644")
	err := authority.finish("certificate", root)

	expiries := pulumi.Map{}
	for name, host := range hosts {
		issued := newComponent(ctx, "pki:index:Certificate", name)
		key := issued.privateKey(name)
		request := issued.add("tls:index/certRequest:CertRequest", name, pulumi.Map{
			"privateKeyPem": key,
			"subjects":      pulumi.Array{pulumi.Map{"commonName": pulumi.String(name)}},
			"dnsNames":      pulumi.ToStringArray(host.Names),
			"ipAddresses":   pulumi.ToStringArray(host.Addresses),
		})
		certificate := issued.add("tls:index/locallySignedCert:LocallySignedCert", name, pulumi.Map{
			"certRequestPem":      request.CertRequestPem,
			"caCertPem":           root,
			"caPrivateKeyPem":     authorityKey,
			"allowedUses":         pulumi.ToStringArray([]string{"digital_signature", "server_auth"}),
			"validityPeriodHours": pulumi.Int(cmp.Or(host.Days, 90) * 24),
		})
		issued.write("file:File", name+".pem", certificate.CertPem, "0644")
		issued.write("sensitiveFile:SensitiveFile", name+".key", key, "0600")
		expiries[name] = certificate.ValidityEndTime
		err = errors.Join(err, issued.finish("expiry", certificate.ValidityEndTime))
	}

	ctx.Export("authority", root)
	ctx.Export("expiries", expiries)
	return err
}
