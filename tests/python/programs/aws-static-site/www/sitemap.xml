<urlset/>
