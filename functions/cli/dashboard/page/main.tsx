document.title = 'Rollcall';
