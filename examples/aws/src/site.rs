//! A static site, from the files in a folder.

use pulumi_aws::{
    S3Bucket, S3BucketPolicy, S3BucketPublicAccessBlock, S3BucketWebsiteConfiguration,
    S3BucketWebsiteConfigurationErrorDocument as ErrorDocument,
    S3BucketWebsiteConfigurationIndexDocument as IndexDocument, S3Object,
};
use wardian::prelude::*;
use wardian::{Asset, to_json};

/// Returns the site's URL.
pub fn declare(folder: &str) -> Result<Output<String>> {
    // A bucket's name is global, so the provider ends it with random digits.
    let bucket = S3Bucket::new("site").bucket_prefix("shop-site-").create();
    for (key, file) in Asset::in_folder(folder)? {
        S3Object::new(&key)
            .bucket(bucket.id())
            .key(&key)
            .content_type(content_type(&key))
            .source(file.path())
            // The provider would not otherwise notice that the file has changed.
            .source_hash(file.fingerprint()?)
            .create();
    }
    let website = S3BucketWebsiteConfiguration::new("site")
        .bucket(bucket.id())
        .index_document(IndexDocument::new().suffix("index.html"))
        .error_document(ErrorDocument::new().key("error.html"))
        .create();

    let access = S3BucketPublicAccessBlock::new("site").bucket(bucket.id()).block_public_acls(true).create();
    let anyone_reads = object! {
        "Effect" => "Allow",
        "Principal" => "*",
        "Action" => "s3:GetObject",
        "Resource" => interpolate!("{}/*", bucket.arn()),
    };
    S3BucketPolicy::new("site")
        .bucket(bucket.id())
        .policy(to_json(object! { "Version" => "2012-10-17", "Statement" => [anyone_reads] }))
        .options(|o| o.depends_on((&access, &website)))
        .create();

    Ok(interpolate!("http://{}", website.website_endpoint()))
}

fn content_type(key: &str) -> &'static str {
    match key.rsplit('.').next() {
        Some("html") => "text/html",
        Some("css") => "text/css",
        _ => "application/octet-stream",
    }
}
