BEGIN TRANSACTION;
CREATE TABLE closed_months (
	month TEXT NOT NULL, 
	next_month TEXT NOT NULL, 
	closed_at BIGINT NOT NULL, 
	PRIMARY KEY (month)
);
CREATE TABLE entries (
	id INTEGER NOT NULL, 
	session_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	month TEXT NOT NULL, 
	currency TEXT NOT NULL, 
	topic TEXT NOT NULL, 
	made_at BIGINT NOT NULL, 
	starts_at BIGINT NOT NULL, 
	amount BIGINT NOT NULL, 
	minutes INTEGER NOT NULL, 
	reason TEXT DEFAULT '' NOT NULL, 
	mentor_id INTEGER NOT NULL, 
	mentee_id INTEGER NOT NULL, 
	mentor TEXT NOT NULL, 
	mentor_email TEXT NOT NULL, 
	mentee TEXT NOT NULL, 
	mentee_email TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(session_id) REFERENCES sessions (id)
);
INSERT INTO "entries" VALUES(1,1,'bill','2026-01','HUF','Careers',1767571200000000,1767139200000000,11250,45,'',4,2,'Mentor 4','mentor4@example.com','Bén','ben@example.com');
INSERT INTO "entries" VALUES(2,2,'bill','2026-01','JPY','Careers',1767571200000000,1766966400000000,5250,45,'',5,2,'Mentor 6','mentor6@example.com','Bén','ben@example.com');
INSERT INTO "entries" VALUES(3,3,'bill','2026-01','KWD','Careers',1767571200000000,1766793600000000,19125,45,'',6,2,'Mentor 8','mentor8@example.com','Bén','ben@example.com');
INSERT INTO "entries" VALUES(4,4,'bill','2026-01','EUR','Careers',1767571200000000,1766707200000000,7500,50,'',1,2,'Ada','ada@example.com','Bén','ben@example.com');
INSERT INTO "entries" VALUES(5,5,'bill','2026-01','EUR','Careers',1767225600000000,1766275200000000,9000,60,'',1,2,'Ada','ada@example.com','Bén','ben@example.com');
INSERT INTO "entries" VALUES(6,5,'correction','2026-01','EUR','Careers',1767575010000000,1766275200000000,-2250,-15,'It began late',1,2,'Ada','ada@example.com','Bén','ben@example.com');
INSERT INTO "entries" VALUES(7,2,'correction','2026-01','JPY','Careers',1767575010000000,1766966400000000,-250,0,'A slip',5,2,'Mentor 6','mentor6@example.com','Bén','ben@example.com');
INSERT INTO "entries" VALUES(8,11,'bill','2026-01','JPY','Careers',1767575010000000,1767575610000000,117,1,'',5,7,'Mentor 6','mentor6@example.com','Mentee 12','mentee12@example.com');
INSERT INTO "entries" VALUES(9,11,'reversal','2026-01','JPY','Careers',1767575010000000,1767575610000000,-117,-1,'The session was reopened.',5,7,'Mentor 6','mentor6@example.com','Mentee 12','mentee12@example.com');
CREATE TABLE forms (
	"key" TEXT NOT NULL, 
	outcome TEXT NOT NULL, 
	expires_at BIGINT NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TABLE mail_attempts (
	id INTEGER NOT NULL, 
	message INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	at BIGINT NOT NULL, 
	outcome TEXT NOT NULL, 
	reply TEXT NOT NULL, recipient TEXT, theirs BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (message, number), 
	FOREIGN KEY(message) REFERENCES mail_messages (id)
);
INSERT INTO "mail_attempts" VALUES(1,30,1,1767571200000000,'sent','250 OK','ada@example.com',0);
INSERT INTO "mail_attempts" VALUES(2,2,1,1767571200000000,'captured','250 OK','captured@example.com',0);
INSERT INTO "mail_attempts" VALUES(3,3,1,1767571200000000,'unconfirmed','250 OK','unconfirmed@example.com',0);
INSERT INTO "mail_attempts" VALUES(4,4,1,1767571200000000,'sent','250 OK','sent@example.com',0);
INSERT INTO "mail_attempts" VALUES(5,5,1,1767571200000000,'failed','No','failed@example.com',0);
INSERT INTO "mail_attempts" VALUES(6,6,1,1767571200000000,'deferred','No','deferred@example.com',0);
INSERT INTO "mail_attempts" VALUES(7,7,1,1767571200000000,'bounced','No','bounced@example.com',0);
INSERT INTO "mail_attempts" VALUES(8,8,1,1767571200000000,'bounced','No','bounced@example.com',0);
INSERT INTO "mail_attempts" VALUES(9,9,1,1767571200000000,'bounced','No','bounced@example.com',0);
INSERT INTO "mail_attempts" VALUES(10,11,1,1767571200000000,'sent','250 OK','mentor4@example.com',0);
INSERT INTO "mail_attempts" VALUES(11,12,1,1767571200000000,'sent','250 OK','ben@example.com',0);
INSERT INTO "mail_attempts" VALUES(12,13,1,1767571200000000,'sent','250 OK','mentor6@example.com',0);
INSERT INTO "mail_attempts" VALUES(13,14,1,1767571200000000,'sent','250 OK','ben@example.com',0);
INSERT INTO "mail_attempts" VALUES(14,15,1,1767571200000000,'sent','250 OK','mentor8@example.com',0);
INSERT INTO "mail_attempts" VALUES(15,16,1,1767571200000000,'sent','250 OK','ben@example.com',0);
INSERT INTO "mail_attempts" VALUES(16,17,1,1767571200000000,'sent','250 OK','ada@example.com',0);
INSERT INTO "mail_attempts" VALUES(17,18,1,1767571200000000,'sent','250 OK','ben@example.com',0);
INSERT INTO "mail_attempts" VALUES(18,19,1,1767571200000000,'sent','250 OK','ada@example.com',0);
INSERT INTO "mail_attempts" VALUES(19,20,1,1767571200000000,'sent','250 OK','ben@example.com',0);
INSERT INTO "mail_attempts" VALUES(20,21,1,1767571200000000,'sent','250 OK','ada@example.com',0);
INSERT INTO "mail_attempts" VALUES(21,22,1,1767571200000000,'sent','250 OK','ben@example.com',0);
INSERT INTO "mail_attempts" VALUES(22,23,1,1767571200000000,'sent','250 OK','ada@example.com',0);
INSERT INTO "mail_attempts" VALUES(23,24,1,1767571200000000,'sent','250 OK','ada@example.com',0);
INSERT INTO "mail_attempts" VALUES(24,26,1,1767571200000000,'sent','250 OK','ada@example.com',0);
INSERT INTO "mail_attempts" VALUES(25,27,1,1767571200000000,'sent','250 OK','ben@example.com',0);
INSERT INTO "mail_attempts" VALUES(26,29,1,1767571200000000,'sent','250 OK','ben@example.com',0);
INSERT INTO "mail_attempts" VALUES(27,6,2,1767571260000000,'deferred','No','deferred@example.com',0);
INSERT INTO "mail_attempts" VALUES(28,6,3,1767571380000000,'deferred','No','deferred@example.com',0);
INSERT INTO "mail_attempts" VALUES(29,6,4,1767574350000000,'deferred','No','deferred@example.com',0);
INSERT INTO "mail_attempts" VALUES(30,32,1,1767574350000000,'sent','250 OK','ben@example.com',0);
INSERT INTO "mail_attempts" VALUES(31,6,5,1767574830000000,'deferred','No','deferred@example.com',0);
INSERT INTO "mail_attempts" VALUES(32,37,1,1767575010000000,'sent','250 OK','ada@example.com',0);
INSERT INTO "mail_attempts" VALUES(33,38,1,1767575010000000,'sent','250 OK','ben@example.com',0);
INSERT INTO "mail_attempts" VALUES(34,39,1,1767575010000000,'sent','250 OK','mentor6@example.com',0);
INSERT INTO "mail_attempts" VALUES(35,40,1,1767575010000000,'sent','250 OK','ben@example.com',0);
INSERT INTO "mail_attempts" VALUES(36,41,1,1767575010000000,'sent','250 OK','mentor6@example.com',0);
INSERT INTO "mail_attempts" VALUES(37,42,1,1767575010000000,'sent','250 OK','mentee12@example.com',0);
INSERT INTO "mail_attempts" VALUES(38,45,1,1767575010000000,'sent','250 OK','mentor6@example.com',0);
INSERT INTO "mail_attempts" VALUES(39,46,1,1767575010000000,'sent','250 OK','mentee12@example.com',0);
INSERT INTO "mail_attempts" VALUES(40,47,1,1767575010000000,'sent','250 OK','mentor6@example.com',0);
INSERT INTO "mail_attempts" VALUES(41,48,1,1767575010000000,'sent','250 OK','mentee12@example.com',0);
CREATE TABLE mail_flags (
	address TEXT NOT NULL, 
	reason TEXT, 
	since BIGINT NOT NULL, 
	PRIMARY KEY (address)
);
INSERT INTO "mail_flags" VALUES('bounced@example.com','three bounces in a row',1767571200000000);
CREATE TABLE mail_messages (
	id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	recipient TEXT NOT NULL, 
	template TEXT NOT NULL, 
	message_id TEXT NOT NULL, 
	topic TEXT, 
	priority INTEGER NOT NULL, 
	critical BOOLEAN NOT NULL, 
	status TEXT NOT NULL, 
	reason TEXT, 
	dismissed BOOLEAN NOT NULL, 
	attempts INTEGER NOT NULL, 
	queued_at BIGINT NOT NULL, 
	retry_at BIGINT, 
	expires_at BIGINT, 
	sent_at BIGINT, 
	has_secrets BOOLEAN NOT NULL, 
	secrets JSON, 
	body TEXT, outdated TEXT, forward_to TEXT, pinned BOOLEAN DEFAULT 0 NOT NULL, overruled BOOLEAN DEFAULT 0 NOT NULL, urged BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE ("key")
);
INSERT INTO "mail_messages" VALUES(1,'held-0','held@example.com','test','<530c167e42bc48abb223164b23e2780c@localhost>',NULL,1,0,'held','It may have been sent between the backup and its restore.',0,0,1767571200000000,NULL,NULL,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(2,'captured-0','captured@example.com','test','<5ef37f39a37b4c1fb759849ae3850772@localhost>',NULL,1,0,'captured','250 OK',0,1,1767571200000000,NULL,NULL,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(3,'unconfirmed-1','unconfirmed@example.com','test','<f14e8fd6bf9c4c94ad9af16440681234@localhost>',NULL,1,0,'unconfirmed','250 OK',0,1,1767571200000000,NULL,NULL,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(4,'sent-2','sent@example.com','test','<e3755287aebc4481914e3b833648e7ca@localhost>',NULL,1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(5,'failed-3','failed@example.com','test','<f61e7b0a8bc54f0b9301324845209133@localhost>',NULL,1,0,'failed','No',1,1,1767571200000000,NULL,NULL,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(6,'deferred-4','deferred@example.com','test','<0068940dadef4165a117b213576cd841@localhost>',NULL,1,0,'queued','No',0,5,1767571200000000,1767575730000000,NULL,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(7,'bounced-5','bounced@example.com','test','<7f73d16f5d794c1286a9debeeaae451a@localhost>',NULL,1,0,'bounced','No',0,1,1767571200000000,NULL,NULL,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(8,'bounced-6','bounced@example.com','test','<f5a939f845fd407da1f0941a5d84a2aa@localhost>',NULL,1,0,'bounced','No',0,1,1767571200000000,NULL,NULL,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(9,'bounced-7','bounced@example.com','test','<72d35a9843b64e239ad4093e8d214414@localhost>',NULL,1,0,'bounced','No',0,1,1767571200000000,NULL,NULL,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(10,'dropped-0','dropped@example.com','test','<95bd0b2db8bd4df69c8f960afb4558c8@localhost>',NULL,1,0,'dropped','It expired before it could be sent.',0,0,1767571200000000,NULL,1767571200000000,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(11,'session_receipt:1:1:4','mentor4@example.com','session_receipt','<ff1c5fdcc8ff4b8aadba862f323d61dd@localhost>',NULL,1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 1, "mentor_id": 4, "mentee_id": 2, "starts_at": {"$instant": "2025-12-31T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "completed", "hourly_rate": 15000, "currency": "HUF", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-04T23:15:00+00:00"}, "billed_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "billed_minutes": 45, "billed_amount": 11250, "corrected_at": null, "currency_exponent": 0, "mentor": "Mentor 4", "mentee": "B\u00e9n", "meeting_url": null, "entry": {"id": 1, "session_id": 1, "mentor_id": 4, "mentee_id": 2, "kind": "bill", "made_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "month": "2026-01", "minutes": 45, "amount": 11250, "currency": "HUF", "reason": "", "currency_exponent": 0}, "price": 15000, "other": "B\u00e9n", "role": "mentor"}, "name": "Mentor 4", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(12,'session_receipt:1:1:2','ben@example.com','session_receipt','<ae615e4569dd488d93ae64656c8cfe2c@localhost>',NULL,1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 1, "mentor_id": 4, "mentee_id": 2, "starts_at": {"$instant": "2025-12-31T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "completed", "hourly_rate": 15000, "currency": "HUF", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-04T23:15:00+00:00"}, "billed_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "billed_minutes": 45, "billed_amount": 11250, "corrected_at": null, "currency_exponent": 0, "mentor": "Mentor 4", "mentee": "B\u00e9n", "meeting_url": null, "entry": {"id": 1, "session_id": 1, "mentor_id": 4, "mentee_id": 2, "kind": "bill", "made_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "month": "2026-01", "minutes": 45, "amount": 11250, "currency": "HUF", "reason": "", "currency_exponent": 0}, "price": 15000, "other": "Mentor 4", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(13,'session_receipt:2:2:5','mentor6@example.com','session_receipt','<48a83070d91249c9a207fc6bd8c5f61f@localhost>',NULL,1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 2, "mentor_id": 5, "mentee_id": 2, "starts_at": {"$instant": "2025-12-29T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "completed", "hourly_rate": 7000, "currency": "JPY", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-04T23:15:00+00:00"}, "billed_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "billed_minutes": 45, "billed_amount": 5250, "corrected_at": null, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "B\u00e9n", "meeting_url": null, "entry": {"id": 2, "session_id": 2, "mentor_id": 5, "mentee_id": 2, "kind": "bill", "made_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "month": "2026-01", "minutes": 45, "amount": 5250, "currency": "JPY", "reason": "", "currency_exponent": 0}, "price": 7000, "other": "B\u00e9n", "role": "mentor"}, "name": "Mentor 6", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(14,'session_receipt:2:2:2','ben@example.com','session_receipt','<b2b9a642f2d044a7be74f067cd9a0c08@localhost>',NULL,1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 2, "mentor_id": 5, "mentee_id": 2, "starts_at": {"$instant": "2025-12-29T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "completed", "hourly_rate": 7000, "currency": "JPY", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-04T23:15:00+00:00"}, "billed_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "billed_minutes": 45, "billed_amount": 5250, "corrected_at": null, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "B\u00e9n", "meeting_url": null, "entry": {"id": 2, "session_id": 2, "mentor_id": 5, "mentee_id": 2, "kind": "bill", "made_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "month": "2026-01", "minutes": 45, "amount": 5250, "currency": "JPY", "reason": "", "currency_exponent": 0}, "price": 7000, "other": "Mentor 6", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(15,'session_receipt:3:3:6','mentor8@example.com','session_receipt','<8bb715cb87ea4034827f1a78cc2bf7d3@localhost>',NULL,1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 3, "mentor_id": 6, "mentee_id": 2, "starts_at": {"$instant": "2025-12-27T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "completed", "hourly_rate": 25500, "currency": "KWD", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-04T23:15:00+00:00"}, "billed_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "billed_minutes": 45, "billed_amount": 19125, "corrected_at": null, "currency_exponent": 3, "mentor": "Mentor 8", "mentee": "B\u00e9n", "meeting_url": null, "entry": {"id": 3, "session_id": 3, "mentor_id": 6, "mentee_id": 2, "kind": "bill", "made_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "month": "2026-01", "minutes": 45, "amount": 19125, "currency": "KWD", "reason": "", "currency_exponent": 3}, "price": 25500, "other": "B\u00e9n", "role": "mentor"}, "name": "Mentor 8", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(16,'session_receipt:3:3:2','ben@example.com','session_receipt','<4f2a022696ec4781a04a48f1c8e77484@localhost>',NULL,1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 3, "mentor_id": 6, "mentee_id": 2, "starts_at": {"$instant": "2025-12-27T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "completed", "hourly_rate": 25500, "currency": "KWD", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-04T23:15:00+00:00"}, "billed_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "billed_minutes": 45, "billed_amount": 19125, "corrected_at": null, "currency_exponent": 3, "mentor": "Mentor 8", "mentee": "B\u00e9n", "meeting_url": null, "entry": {"id": 3, "session_id": 3, "mentor_id": 6, "mentee_id": 2, "kind": "bill", "made_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "month": "2026-01", "minutes": 45, "amount": 19125, "currency": "KWD", "reason": "", "currency_exponent": 3}, "price": 25500, "other": "Mentor 8", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(17,'session_receipt:4:4:1','ada@example.com','session_receipt','<68e48185ea6943dc8bccd105e3a6d2dd@localhost>',NULL,1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 4, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2025-12-26T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "completed", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-04T23:10:00+00:00"}, "billed_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "billed_minutes": 50, "billed_amount": 7500, "corrected_at": null, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "entry": {"id": 4, "session_id": 4, "mentor_id": 1, "mentee_id": 2, "kind": "bill", "made_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "month": "2026-01", "minutes": 50, "amount": 7500, "currency": "EUR", "reason": "", "currency_exponent": 2}, "price": 9000, "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(18,'session_receipt:4:4:2','ben@example.com','session_receipt','<68318aa367ef41e4bc9440595275c903@localhost>',NULL,1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 4, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2025-12-26T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "completed", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-04T23:10:00+00:00"}, "billed_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "billed_minutes": 50, "billed_amount": 7500, "corrected_at": null, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "entry": {"id": 4, "session_id": 4, "mentor_id": 1, "mentee_id": 2, "kind": "bill", "made_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "month": "2026-01", "minutes": 50, "amount": 7500, "currency": "EUR", "reason": "", "currency_exponent": 2}, "price": 9000, "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(19,'session_receipt:5:5:1','ada@example.com','session_receipt','<fb903e799bc74aacac6c1bc70e8bef24@localhost>',NULL,1,0,'sent','250 OK',0,1,1767225600000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 5, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2025-12-21T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-01T00:00:00+00:00"}, "status": "completed", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2025-12-31T23:00:00+00:00"}, "billed_at": {"$instant": "2026-01-01T00:00:00+00:00"}, "billed_minutes": 60, "billed_amount": 9000, "corrected_at": null, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "entry": {"id": 5, "session_id": 5, "mentor_id": 1, "mentee_id": 2, "kind": "bill", "made_at": {"$instant": "2026-01-01T00:00:00+00:00"}, "month": "2026-01", "minutes": 60, "amount": 9000, "currency": "EUR", "reason": "", "currency_exponent": 2}, "price": 9000, "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(20,'session_receipt:5:5:2','ben@example.com','session_receipt','<0bfc62882c064f718d59c9d35344656b@localhost>',NULL,1,0,'sent','250 OK',0,1,1767225600000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 5, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2025-12-21T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-01T00:00:00+00:00"}, "status": "completed", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2025-12-31T23:00:00+00:00"}, "billed_at": {"$instant": "2026-01-01T00:00:00+00:00"}, "billed_minutes": 60, "billed_amount": 9000, "corrected_at": null, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "entry": {"id": 5, "session_id": 5, "mentor_id": 1, "mentee_id": 2, "kind": "bill", "made_at": {"$instant": "2026-01-01T00:00:00+00:00"}, "month": "2026-01", "minutes": 60, "amount": 9000, "currency": "EUR", "reason": "", "currency_exponent": 2}, "price": 9000, "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(21,'session_cancelled:8:1:1','ada@example.com','session_cancelled','<d37b9fee7a8843c29ef6190fe5d44e27@localhost>','session-8',1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 8, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-07T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "cancelled", "hourly_rate": 9000, "currency": "EUR", "revision": 1, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": null, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 9000, "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/8", "starts_at": {"$instant": "2026-01-07T00:00:00+00:00"}, "ends_at": {"$instant": "2026-01-07T01:00:00+00:00"}, "summary": "Careers: Ada and B\u00e9n", "url": "https://meet.example.com/ada", "sequence": 1, "cancelled": true}}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(22,'session_cancelled:8:1:2','ben@example.com','session_cancelled','<90d8f7558a274e368fb3e0038bfa588a@localhost>','session-8',1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 8, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-07T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "cancelled", "hourly_rate": 9000, "currency": "EUR", "revision": 1, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": null, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 9000, "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/8", "starts_at": {"$instant": "2026-01-07T00:00:00+00:00"}, "ends_at": {"$instant": "2026-01-07T01:00:00+00:00"}, "summary": "Careers: Ada and B\u00e9n", "url": "https://meet.example.com/ada", "sequence": 1, "cancelled": true}}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(23,'request_received:1:1','ada@example.com','request_received','<1cd6e88286f64c10ae78e67b39acaa9f@localhost>','request-1',1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 1, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-05T00:05:00+00:00"}, "minutes": 15, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "pending", "session_id": null, "hourly_rate": 9000, "currency": "EUR", "revision": 0, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 2250, "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}','the request has expired',NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(24,'request_received:2:1','ada@example.com','request_received','<d6aee53f58724d76ab1dfb4f11db2c6e@localhost>','request-2',1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 2, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-09T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "pending", "session_id": null, "hourly_rate": 9000, "currency": "EUR", "revision": 0, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 9000, "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(25,'request_received:3:1','ada@example.com','request_received','<7764a9d9f2d74c9c9115b5db6a7fcd13@localhost>','request-3',1,0,'dropped','the request was accepted',1,0,1767571200000000,NULL,NULL,NULL,0,NULL,'{"data": {"id": 3, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-10T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "pending", "session_id": null, "hourly_rate": 9000, "currency": "EUR", "revision": 0, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 9000, "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}','the request was accepted',NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(26,'session_confirmed:10:0:1','ada@example.com','session_confirmed','<a4db40d7f0a14cbda3584ec5d80a13d6@localhost>','session-10',1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 10, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-10T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "scheduled", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": null, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 9000, "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/10", "starts_at": {"$instant": "2026-01-10T00:00:00+00:00"}, "ends_at": {"$instant": "2026-01-10T01:00:00+00:00"}, "summary": "Careers: Ada and B\u00e9n", "url": "https://meet.example.com/ada", "sequence": 0, "cancelled": false}}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(27,'session_confirmed:10:0:2','ben@example.com','session_confirmed','<79a5788342984e8d951836dda49e3661@localhost>','session-10',1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 10, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-10T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "scheduled", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": null, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 9000, "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/10", "starts_at": {"$instant": "2026-01-10T00:00:00+00:00"}, "ends_at": {"$instant": "2026-01-10T01:00:00+00:00"}, "summary": "Careers: Ada and B\u00e9n", "url": "https://meet.example.com/ada", "sequence": 0, "cancelled": false}}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(28,'request_received:4:1','ada@example.com','request_received','<0eb43bc3dcc94d21aedbc38d57fb4dd5@localhost>','request-4',1,0,'dropped','the request was declined',1,0,1767571200000000,NULL,NULL,NULL,0,NULL,'{"data": {"id": 4, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-11T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "pending", "session_id": null, "hourly_rate": 9000, "currency": "EUR", "revision": 0, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 9000, "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}','the request was declined',NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(29,'request_declined:4:2','ben@example.com','request_declined','<bbe22c6b44a44d44a8628b558b20ea82@localhost>','request-4',1,0,'sent','250 OK',0,1,1767571200000000,NULL,NULL,1767571200000000,0,NULL,'{"data": {"id": 4, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-11T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "declined", "session_id": null, "hourly_rate": 9000, "currency": "EUR", "revision": 0, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 9000, "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(30,'magic_link:d631059533e04951b86fac7997b66000','ada@example.com','magic_link','<49cd873f8d0348a1bccd10daddf38086@localhost>',NULL,0,0,'sent','250 OK',0,1,1767571200000000,NULL,1767572100000000,1767571200000000,1,NULL,'{"data": {"new": false, "bound": false, "minutes": 15, "days": 0, "link": "[hidden]"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(31,'session_unattended:6:0:1','ada@example.com','session_unattended','<e93735c37df542cd95caab936ffaf9a8@localhost>','session-6',1,0,'held','It may have been sent between the backup and its restore.',0,0,1767571200000000,NULL,NULL,NULL,0,NULL,'{"data": {"id": 6, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-04T19:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "scheduled", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": null, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 9000, "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(32,'request_expired:1:2','ben@example.com','request_expired','<110e6b6b284148869136af0af5e953b4@localhost>','request-1',1,0,'sent','250 OK',0,1,1767574290000000,NULL,NULL,1767574350000000,0,NULL,'{"data": {"id": 1, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-05T00:05:00+00:00"}, "minutes": 15, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "expired", "session_id": null, "hourly_rate": 9000, "currency": "EUR", "revision": 0, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 2250, "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(33,'weekly-1:2026-01-02T06:01:00+00:00:1','ada@example.com','weekly_report','<5139596685fe49ff870a0f6082e518b1@localhost>','weekly-1',2,0,'held','It may have been sent between the backup and its restore.',0,0,1767575010000000,NULL,NULL,NULL,0,NULL,'{"data": {"completed": 1, "billed_minutes": 60, "amounts": {"EUR": 9000}, "new_people": 1, "since": {"$instant": "2025-12-26T06:01:00+00:00"}, "until": {"$instant": "2026-01-02T06:01:00+00:00"}, "role": "mentor", "upcoming": [{"starts_at": {"$instant": "2026-01-05T03:00:00+00:00"}, "minutes": 60, "topic": "Careers", "other": "B\u00e9n"}], "corrections": [], "unattended": [{"starts_at": {"$instant": "2026-01-04T19:00:00+00:00"}, "minutes": 60, "topic": "Careers", "other": "B\u00e9n"}]}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": "http://localhost:8000/unsubscribe?token=WzEsbnVsbF0.af-_K4KGC2OEySLiaRsBT9yVojo", "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(34,'weekly-4:2026-01-02T06:01:00+00:00:4','mentor4@example.com','weekly_report','<787ee310cd8b486e91bfa35fe872f72b@localhost>','weekly-4',2,0,'held','It may have been sent between the backup and its restore.',0,0,1767575010000000,NULL,NULL,NULL,0,NULL,'{"data": {"completed": 0, "billed_minutes": 0, "amounts": {}, "new_people": 0, "since": {"$instant": "2025-12-26T06:01:00+00:00"}, "until": {"$instant": "2026-01-02T06:01:00+00:00"}, "role": "mentor", "upcoming": [], "corrections": [], "unattended": []}, "name": "Mentor 4", "timezone": "UTC", "unsubscribe_url": "http://localhost:8000/unsubscribe?token=WzQsbnVsbF0.82DIgh9F3CwcdW4nirDzlSg_ByY", "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(35,'weekly-5:2026-01-02T06:01:00+00:00:5','mentor6@example.com','weekly_report','<a08bf96067b34644820f2775b23c985e@localhost>','weekly-5',2,0,'held','It may have been sent between the backup and its restore.',0,0,1767575010000000,NULL,NULL,NULL,0,NULL,'{"data": {"completed": 0, "billed_minutes": 0, "amounts": {}, "new_people": 0, "since": {"$instant": "2025-12-26T06:01:00+00:00"}, "until": {"$instant": "2026-01-02T06:01:00+00:00"}, "role": "mentor", "upcoming": [], "corrections": [], "unattended": []}, "name": "Mentor 6", "timezone": "UTC", "unsubscribe_url": "http://localhost:8000/unsubscribe?token=WzUsbnVsbF0.qNq9rzY0TkOvNAHOpS2KXQWnGt4", "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(36,'weekly-6:2026-01-02T06:01:00+00:00:6','mentor8@example.com','weekly_report','<5853130e64404f9abaa36835564a120b@localhost>','weekly-6',2,0,'held','It may have been sent between the backup and its restore.',0,0,1767575010000000,NULL,NULL,NULL,0,NULL,'{"data": {"completed": 0, "billed_minutes": 0, "amounts": {}, "new_people": 0, "since": {"$instant": "2025-12-26T06:01:00+00:00"}, "until": {"$instant": "2026-01-02T06:01:00+00:00"}, "role": "mentor", "upcoming": [], "corrections": [], "unattended": []}, "name": "Mentor 8", "timezone": "UTC", "unsubscribe_url": "http://localhost:8000/unsubscribe?token=WzYsbnVsbF0.-zpleFNDPWpVyB_AyHGbA02nwmA", "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(37,'session_corrected:5:6:1','ada@example.com','session_corrected','<3e3ffa56327247fc92f39187fdb60923@localhost>',NULL,1,0,'sent','250 OK',0,1,1767575010000000,NULL,NULL,1767575010000000,0,NULL,'{"data": {"id": 5, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2025-12-21T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-01T00:00:00+00:00"}, "status": "completed", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2025-12-31T23:00:00+00:00"}, "billed_at": {"$instant": "2026-01-01T00:00:00+00:00"}, "billed_minutes": 45, "billed_amount": 6750, "corrected_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "entry": {"id": 6, "session_id": 5, "mentor_id": 1, "mentee_id": 2, "kind": "correction", "made_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "month": "2026-01", "minutes": -15, "amount": -2250, "currency": "EUR", "reason": "It began late", "currency_exponent": 2}, "price": 9000, "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(38,'session_corrected:5:6:2','ben@example.com','session_corrected','<9c25587ff8f64e2996f4bd0083ee2b07@localhost>',NULL,1,0,'sent','250 OK',0,1,1767575010000000,NULL,NULL,1767575010000000,0,NULL,'{"data": {"id": 5, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2025-12-21T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-01T00:00:00+00:00"}, "status": "completed", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2025-12-31T23:00:00+00:00"}, "billed_at": {"$instant": "2026-01-01T00:00:00+00:00"}, "billed_minutes": 45, "billed_amount": 6750, "corrected_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "entry": {"id": 6, "session_id": 5, "mentor_id": 1, "mentee_id": 2, "kind": "correction", "made_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "month": "2026-01", "minutes": -15, "amount": -2250, "currency": "EUR", "reason": "It began late", "currency_exponent": 2}, "price": 9000, "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(39,'session_corrected:2:7:5','mentor6@example.com','session_corrected','<5f9650af8d59463d8a366f18aab6a0c7@localhost>',NULL,1,0,'sent','250 OK',0,1,1767575010000000,NULL,NULL,1767575010000000,0,NULL,'{"data": {"id": 2, "mentor_id": 5, "mentee_id": 2, "starts_at": {"$instant": "2025-12-29T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "completed", "hourly_rate": 7000, "currency": "JPY", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-04T23:15:00+00:00"}, "billed_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "billed_minutes": 45, "billed_amount": 5000, "corrected_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "B\u00e9n", "meeting_url": null, "entry": {"id": 7, "session_id": 2, "mentor_id": 5, "mentee_id": 2, "kind": "correction", "made_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "month": "2026-01", "minutes": 0, "amount": -250, "currency": "JPY", "reason": "A slip", "currency_exponent": 0}, "price": 7000, "other": "B\u00e9n", "role": "mentor"}, "name": "Mentor 6", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(40,'session_corrected:2:7:2','ben@example.com','session_corrected','<21e35b5dae884318ac30df9247e92f05@localhost>',NULL,1,0,'sent','250 OK',0,1,1767575010000000,NULL,NULL,1767575010000000,0,NULL,'{"data": {"id": 2, "mentor_id": 5, "mentee_id": 2, "starts_at": {"$instant": "2025-12-29T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "completed", "hourly_rate": 7000, "currency": "JPY", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-04T23:15:00+00:00"}, "billed_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "billed_minutes": 45, "billed_amount": 5000, "corrected_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "B\u00e9n", "meeting_url": null, "entry": {"id": 7, "session_id": 2, "mentor_id": 5, "mentee_id": 2, "kind": "correction", "made_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "month": "2026-01", "minutes": 0, "amount": -250, "currency": "JPY", "reason": "A slip", "currency_exponent": 0}, "price": 7000, "other": "Mentor 6", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(41,'session_receipt:11:8:5','mentor6@example.com','session_receipt','<4d6613673f1b410b93cb2989db317095@localhost>',NULL,1,0,'sent','250 OK',0,1,1767575010000000,NULL,NULL,1767575010000000,0,NULL,'{"data": {"id": 11, "mentor_id": 5, "mentee_id": 7, "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "status": "completed", "hourly_rate": 7000, "currency": "JPY", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "billed_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "billed_minutes": 1, "billed_amount": 117, "corrected_at": null, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "Mentee 12", "meeting_url": null, "entry": {"id": 8, "session_id": 11, "mentor_id": 5, "mentee_id": 7, "kind": "bill", "made_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "month": "2026-01", "minutes": 1, "amount": 117, "currency": "JPY", "reason": "", "currency_exponent": 0}, "price": 7000, "other": "Mentee 12", "role": "mentor"}, "name": "Mentor 6", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(42,'session_receipt:11:8:7','mentee12@example.com','session_receipt','<024cbd148bdb41e19d81e7997806ee86@localhost>',NULL,1,0,'sent','250 OK',0,1,1767575010000000,NULL,NULL,1767575010000000,0,NULL,'{"data": {"id": 11, "mentor_id": 5, "mentee_id": 7, "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "status": "completed", "hourly_rate": 7000, "currency": "JPY", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "billed_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "billed_minutes": 1, "billed_amount": 117, "corrected_at": null, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "Mentee 12", "meeting_url": null, "entry": {"id": 8, "session_id": 11, "mentor_id": 5, "mentee_id": 7, "kind": "bill", "made_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "month": "2026-01", "minutes": 1, "amount": 117, "currency": "JPY", "reason": "", "currency_exponent": 0}, "price": 7000, "other": "Mentor 6", "role": "mentee"}, "name": "Mentee 12", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(43,'session_reopened:11:1:5','mentor6@example.com','session_reopened','<7c5861d07c3848c58a0d72c465162ef9@localhost>','session-11',1,0,'dropped','the session was cancelled',1,0,1767575010000000,NULL,NULL,NULL,0,NULL,'{"data": {"id": 11, "mentor_id": 5, "mentee_id": 7, "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "status": "scheduled", "hourly_rate": 7000, "currency": "JPY", "revision": 1, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "Mentee 12", "meeting_url": null, "price": 7000, "other": "Mentee 12", "role": "mentor"}, "name": "Mentor 6", "timezone": "UTC", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/11", "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "ends_at": {"$instant": "2026-01-05T02:13:30+00:00"}, "summary": "Careers: Mentor 6 and Mentee 12", "url": null, "sequence": 1, "cancelled": false}}','the session was cancelled',NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(44,'session_reopened:11:1:7','mentee12@example.com','session_reopened','<d4db76fc618542e6ad2f68af57e43dd8@localhost>','session-11',1,0,'dropped','the session was cancelled',1,0,1767575010000000,NULL,NULL,NULL,0,NULL,'{"data": {"id": 11, "mentor_id": 5, "mentee_id": 7, "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "status": "scheduled", "hourly_rate": 7000, "currency": "JPY", "revision": 1, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "Mentee 12", "meeting_url": null, "price": 7000, "other": "Mentor 6", "role": "mentee"}, "name": "Mentee 12", "timezone": "UTC", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/11", "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "ends_at": {"$instant": "2026-01-05T02:13:30+00:00"}, "summary": "Careers: Mentor 6 and Mentee 12", "url": null, "sequence": 1, "cancelled": false}}','the session was cancelled',NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(45,'session_corrected:11:9:5','mentor6@example.com','session_corrected','<2e593e9ef1ca4171bcc4b12a1edd389f@localhost>',NULL,1,0,'sent','250 OK',0,1,1767575010000000,NULL,NULL,1767575010000000,0,NULL,'{"data": {"id": 11, "mentor_id": 5, "mentee_id": 7, "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "status": "scheduled", "hourly_rate": 7000, "currency": "JPY", "revision": 1, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "Mentee 12", "meeting_url": null, "entry": {"id": 9, "session_id": 11, "mentor_id": 5, "mentee_id": 7, "kind": "reversal", "made_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "month": "2026-01", "minutes": -1, "amount": -117, "currency": "JPY", "reason": "The session was reopened.", "currency_exponent": 0}, "price": 7000, "other": "Mentee 12", "role": "mentor"}, "name": "Mentor 6", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(46,'session_corrected:11:9:7','mentee12@example.com','session_corrected','<7049572ffd6b497287a3a4e655bf9747@localhost>',NULL,1,0,'sent','250 OK',0,1,1767575010000000,NULL,NULL,1767575010000000,0,NULL,'{"data": {"id": 11, "mentor_id": 5, "mentee_id": 7, "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "status": "scheduled", "hourly_rate": 7000, "currency": "JPY", "revision": 1, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "Mentee 12", "meeting_url": null, "entry": {"id": 9, "session_id": 11, "mentor_id": 5, "mentee_id": 7, "kind": "reversal", "made_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "month": "2026-01", "minutes": -1, "amount": -117, "currency": "JPY", "reason": "The session was reopened.", "currency_exponent": 0}, "price": 7000, "other": "Mentor 6", "role": "mentee"}, "name": "Mentee 12", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(47,'session_cancelled:11:2:5','mentor6@example.com','session_cancelled','<ecc1947dff1b40b0965df2830133ca4f@localhost>','session-11',1,0,'sent','250 OK',0,1,1767575010000000,NULL,NULL,1767575010000000,0,NULL,'{"data": {"id": 11, "mentor_id": 5, "mentee_id": 7, "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "status": "cancelled", "hourly_rate": 7000, "currency": "JPY", "revision": 2, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "Mentee 12", "meeting_url": null, "price": 7000, "other": "Mentee 12", "role": "mentor"}, "name": "Mentor 6", "timezone": "UTC", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/11", "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "ends_at": {"$instant": "2026-01-05T02:13:30+00:00"}, "summary": "Careers: Mentor 6 and Mentee 12", "url": null, "sequence": 2, "cancelled": true}}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(48,'session_cancelled:11:2:7','mentee12@example.com','session_cancelled','<e61fb50093914c209def787fae3eafce@localhost>','session-11',1,0,'sent','250 OK',0,1,1767575010000000,NULL,NULL,1767575010000000,0,NULL,'{"data": {"id": 11, "mentor_id": 5, "mentee_id": 7, "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "status": "cancelled", "hourly_rate": 7000, "currency": "JPY", "revision": 2, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "Mentee 12", "meeting_url": null, "price": 7000, "other": "Mentor 6", "role": "mentee"}, "name": "Mentee 12", "timezone": "UTC", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/11", "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "ends_at": {"$instant": "2026-01-05T02:13:30+00:00"}, "summary": "Careers: Mentor 6 and Mentee 12", "url": null, "sequence": 2, "cancelled": true}}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(49,'sending-0','sending@example.com','test','<82c2bc1158664b91a4b3cf53c0b04ad5@localhost>',NULL,1,0,'sending',NULL,0,1,1767575071000000,NULL,NULL,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
INSERT INTO "mail_messages" VALUES(50,'queued-0','queued@example.com','test','<12b8175e14124de5ba960f2562d2dabf@localhost>',NULL,1,0,'queued',NULL,0,0,1767575071000000,NULL,NULL,NULL,0,NULL,'{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}',NULL,NULL,0,0,0);
CREATE TABLE mail_moves (
	earlier TEXT NOT NULL, 
	present TEXT NOT NULL, 
	PRIMARY KEY (earlier, present)
);
CREATE TABLE mail_restores (
	at BIGINT NOT NULL, 
	PRIMARY KEY (at)
);
INSERT INTO "mail_restores" VALUES(1767571200000000);
CREATE TABLE mentoring_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT mentoring_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "mentoring_version" VALUES('0008');
CREATE TABLE operations (
	id INTEGER NOT NULL, 
	at BIGINT NOT NULL, 
	via TEXT NOT NULL, 
	action TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	form TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (form)
);
INSERT INTO "operations" VALUES(1,1767571200000000,'api','member.create','member 1','email, name, role=mentor, hourly_rate=90.00 EUR, currency=EUR, meeting_url',NULL);
INSERT INTO "operations" VALUES(2,1767571200000000,'api','member.create','member 2','email, name, role=mentee, timezone',NULL);
INSERT INTO "operations" VALUES(3,1767571200000000,'api','member.create','member 3','email, name, role=mentee',NULL);
INSERT INTO "operations" VALUES(4,1767571200000000,'api','member.update','member 3','active=False',NULL);
INSERT INTO "operations" VALUES(5,1767571200000000,'api','member.create','member 4','email, name, role=mentor, hourly_rate=15000 HUF, currency=HUF',NULL);
INSERT INTO "operations" VALUES(6,1767571200000000,'api','session.book','session 1','mentor_id=4, mentee_id=2, starts_at=2025-12-31T00:00:00Z, minutes=60, topic',NULL);
INSERT INTO "operations" VALUES(7,1767568500000000,'api','session.start','session 1','',NULL);
INSERT INTO "operations" VALUES(8,1767571200000000,'api','session.end','session 1','',NULL);
INSERT INTO "operations" VALUES(9,1767571200000000,'api','member.create','member 5','email, name, role=mentor, hourly_rate=7000 JPY, currency=JPY',NULL);
INSERT INTO "operations" VALUES(10,1767571200000000,'api','session.book','session 2','mentor_id=5, mentee_id=2, starts_at=2025-12-29T00:00:00Z, minutes=60, topic',NULL);
INSERT INTO "operations" VALUES(11,1767568500000000,'api','session.start','session 2','',NULL);
INSERT INTO "operations" VALUES(12,1767571200000000,'api','session.end','session 2','',NULL);
INSERT INTO "operations" VALUES(13,1767571200000000,'api','member.create','member 6','email, name, role=mentor, hourly_rate=25.500 KWD, currency=KWD',NULL);
INSERT INTO "operations" VALUES(14,1767571200000000,'api','session.book','session 3','mentor_id=6, mentee_id=2, starts_at=2025-12-27T00:00:00Z, minutes=60, topic',NULL);
INSERT INTO "operations" VALUES(15,1767568500000000,'api','session.start','session 3','',NULL);
INSERT INTO "operations" VALUES(16,1767571200000000,'api','session.end','session 3','',NULL);
INSERT INTO "operations" VALUES(17,1767571200000000,'api','session.book','session 4','mentor_id=1, mentee_id=2, starts_at=2025-12-26T00:00:00Z, minutes=60, topic',NULL);
INSERT INTO "operations" VALUES(18,1767568200000000,'api','session.start','session 4','',NULL);
INSERT INTO "operations" VALUES(19,1767571200000000,'api','session.end','session 4','',NULL);
INSERT INTO "operations" VALUES(20,1767225600000000,'api','session.book','session 5','mentor_id=1, mentee_id=2, starts_at=2025-12-21T00:00:00Z, minutes=60, topic',NULL);
INSERT INTO "operations" VALUES(21,1767222000000000,'api','session.start','session 5','',NULL);
INSERT INTO "operations" VALUES(22,1767225600000000,'api','session.end','session 5','',NULL);
INSERT INTO "operations" VALUES(23,1767571200000000,'api','session.book','session 6','mentor_id=1, mentee_id=2, starts_at=2026-01-04T19:00:00Z, minutes=60, topic',NULL);
INSERT INTO "operations" VALUES(24,1767571200000000,'api','session.book','session 7','mentor_id=1, mentee_id=2, starts_at=2026-01-05T03:00:00Z, minutes=60, topic',NULL);
INSERT INTO "operations" VALUES(25,1767571200000000,'api','session.book','session 8','mentor_id=1, mentee_id=2, starts_at=2026-01-07T00:00:00Z, minutes=60, topic',NULL);
INSERT INTO "operations" VALUES(26,1767571200000000,'api','session.cancel','session 8','',NULL);
INSERT INTO "operations" VALUES(27,1767571200000000,'api','session.book','session 9','mentor_id=1, mentee_id=2, starts_at=2026-01-05T00:30:00Z, minutes=60, topic',NULL);
INSERT INTO "operations" VALUES(28,1767571200000000,'api','session.start','session 9','',NULL);
INSERT INTO "operations" VALUES(29,1767571200000000,'api','request.create','request 1','mentor_id=1, mentee_id=2, starts_at=2026-01-05T00:05:00Z, minutes=15, topic',NULL);
INSERT INTO "operations" VALUES(30,1767571200000000,'api','request.create','request 2','mentor_id=1, mentee_id=2, starts_at=2026-01-09T00:00:00Z, minutes=60, topic',NULL);
INSERT INTO "operations" VALUES(31,1767571200000000,'api','request.create','request 3','mentor_id=1, mentee_id=2, starts_at=2026-01-10T00:00:00Z, minutes=60, topic',NULL);
INSERT INTO "operations" VALUES(32,1767571200000000,'api','request.accept','request 3','',NULL);
INSERT INTO "operations" VALUES(33,1767571200000000,'api','request.create','request 4','mentor_id=1, mentee_id=2, starts_at=2026-01-11T00:00:00Z, minutes=60, topic',NULL);
INSERT INTO "operations" VALUES(34,1767571200000000,'api','request.decline','request 4','',NULL);
INSERT INTO "operations" VALUES(35,1767571200000000,'api','schedule.create','schedule 1','user_id=1, report=summary, cron=0 6 * * MON, timezone',NULL);
INSERT INTO "operations" VALUES(36,1767571200000000,'api','schedule.create','schedule 2','user_id=1, report=upcoming_sessions, cron=0 7 * * *, enabled=False',NULL);
INSERT INTO "operations" VALUES(37,1767575010000000,'api','session.correct','session 5','billed_minutes=45, reason',NULL);
INSERT INTO "operations" VALUES(38,1767575010000000,'api','session.correct','session 2','billed_amount=5000 JPY, reason',NULL);
INSERT INTO "operations" VALUES(39,1767575010000000,'api','member.create','member 7','email, name, role=mentee',NULL);
INSERT INTO "operations" VALUES(40,1767575010000000,'api','session.book','session 11','mentor_id=5, mentee_id=7, starts_at=2026-01-05T01:13:30Z, minutes=60, topic',NULL);
INSERT INTO "operations" VALUES(41,1767575010000000,'api','session.start','session 11','',NULL);
INSERT INTO "operations" VALUES(42,1767575010000000,'api','session.end','session 11','',NULL);
INSERT INTO "operations" VALUES(43,1767575010000000,'api','session.reopen','session 11','',NULL);
INSERT INTO "operations" VALUES(44,1767575010000000,'api','session.cancel','session 11','',NULL);
CREATE TABLE report_schedules (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user_id INTEGER NOT NULL, 
	report TEXT NOT NULL, 
	reported_until BIGINT NOT NULL, 
	FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "report_schedules" VALUES(1,1,'summary',1767571200000000);
INSERT INTO "report_schedules" VALUES(2,1,'upcoming_sessions',1767571200000000);
CREATE TABLE reported (
	report_key TEXT NOT NULL, 
	session_id INTEGER NOT NULL, 
	report_id INTEGER NOT NULL, 
	PRIMARY KEY (report_key, session_id), 
	FOREIGN KEY(session_id) REFERENCES sessions (id), 
	FOREIGN KEY(report_id) REFERENCES reports (id)
);
INSERT INTO "reported" VALUES('weekly-1',5,1);
CREATE TABLE reports (
	id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	schedule_id INTEGER, 
	since BIGINT NOT NULL, 
	until BIGINT NOT NULL, 
	figures JSON NOT NULL, 
	revision INTEGER DEFAULT '0' NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "reports" VALUES(1,1,NULL,1766728860000000,1767333660000000,'{"completed": 1, "billed_minutes": 60, "amounts": {"EUR": 9000}, "new_people": 1}',0);
CREATE TABLE requests (
	id INTEGER NOT NULL, 
	mentor_id INTEGER NOT NULL, 
	mentee_id INTEGER NOT NULL, 
	starts_at BIGINT NOT NULL, 
	minutes INTEGER NOT NULL, 
	topic TEXT NOT NULL, 
	status TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	session_id INTEGER, hourly_rate BIGINT, currency TEXT, revision INTEGER DEFAULT '0' NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(mentor_id) REFERENCES users (id), 
	FOREIGN KEY(mentee_id) REFERENCES users (id), 
	FOREIGN KEY(session_id) REFERENCES sessions (id)
);
INSERT INTO "requests" VALUES(1,1,2,1767571500000000,15,'Careers','expired',1767571200000000,NULL,9000,'EUR',0);
INSERT INTO "requests" VALUES(2,1,2,1767916800000000,60,'Careers','pending',1767571200000000,NULL,9000,'EUR',0);
INSERT INTO "requests" VALUES(3,1,2,1768003200000000,60,'Careers','accepted',1767571200000000,10,9000,'EUR',0);
INSERT INTO "requests" VALUES(4,1,2,1768089600000000,60,'Careers','declined',1767571200000000,NULL,9000,'EUR',0);
CREATE TABLE scheduler_alerts (
	id TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	summary TEXT NOT NULL, 
	advice TEXT NOT NULL, 
	critical BOOLEAN NOT NULL, 
	started_at BIGINT NOT NULL, 
	ended_at BIGINT, 
	owed JSON NOT NULL, job TEXT, run BIGINT, 
	PRIMARY KEY (id)
);
INSERT INTO "scheduler_alerts" VALUES('8fffa20b6d6f417182647f3e9f70d759','outage:1','Outage of 40 minutes, from 2026-01-04 00:25 to 01:05 UTC. The server was stopped cleanly. No mail expired. Missed ticks: heartbeat (2), monday-mail (2), pruned (3), session-reminders (2).','Its page in the dashboard, outages/1, lists what was lost and can run the gaps.',0,1767486300000000,1767488700000000,'{}',NULL,NULL);
INSERT INTO "scheduler_alerts" VALUES('e7890c3732874fb8ad9cdf70e59a79e2','mail-expired','1 message expired unsent.','Open the mail log, read the reason, and resend or dismiss each.',0,1767571200000000,NULL,'{}',NULL,NULL);
INSERT INTO "scheduler_alerts" VALUES('214907463c414180a6c6eadd99167646','mail-failed','1 message could not be delivered.','Open the mail log, read the reason, and resend or dismiss each.',0,1767571200000000,1767575010000000,'{}',NULL,NULL);
INSERT INTO "scheduler_alerts" VALUES('30232c9c02e14360ac779cec2c5d2a35','mail-restored','2 messages held after a restore may have been sent already.','Compare with your provider''s log, then release or discard held mail in the mail log.',0,1767571200000000,NULL,'{}',NULL,NULL);
INSERT INTO "scheduler_alerts" VALUES('868290ec9b7346c8a65163c5a4610185','mail-unconfirmed','1 message may or may not have arrived.','Look for each in your provider''s log by recipient and time, since some replace our Message-ID. Then resend or dismiss it in the mail log.',0,1767571200000000,NULL,'{}',NULL,NULL);
INSERT INTO "scheduler_alerts" VALUES('95e4f6486ba14b9d9d06411fcdc45389','outage:2','Outage of 22 hours, from 2026-01-04 01:35 to 2026-01-05 00:00 UTC. The server was stopped cleanly. 1 mail expired unsent. Missed ticks: auto-end-sessions (44), expire-requests (1 or more), heartbeat (89), monday-mail (88), session-reminders (89).','Its page in the dashboard, outages/2, lists what was lost and can run the gaps.',0,1767490500000000,1767571200000000,'{}',NULL,NULL);
INSERT INTO "scheduler_alerts" VALUES('1750e5b7dd044e6993ce3b9f7fa5484f','job-paused:purge-tokens','purge-tokens has been paused since 2026-01-05 00:00 UTC.','Resume it. Its ticks are passed over until then.',0,1767574980000000,NULL,'{}','purge-tokens',NULL);
INSERT INTO "scheduler_alerts" VALUES('25928a6ec9f94ae08571558a7caff7e2','runs-failed:once','1 one-off or backfilled run(s) of once failed for good, last run 76: ValueError: no','Fix the cause, then retry or dismiss each.',0,1767574980000000,NULL,'{}','once',76);
INSERT INTO "scheduler_alerts" VALUES('072bbf55e70d490298210d008099f7f7','mail-late','1 message waited over 15 minutes to be sent. The last try got: No','Read the replies to queued mail in the mail log, and try the SMTP server with `mentoring check`.',0,1767574980000000,NULL,'{}',NULL,NULL);
INSERT INTO "scheduler_alerts" VALUES('91221bcee22c483da431369a4448ee8f','outage:3','Outage of 45 minutes, from 2026-01-05 00:06 to 00:51 UTC. The server crashed, froze or was cut off: its lease ran out. No mail expired. Missed ticks: auto-end-sessions (1), expire-requests (1), heartbeat (2), monday-mail (2), once (1), session-reminders (2), work (26).','Its page in the dashboard, outages/3, lists what was lost and can run the gaps.',0,1767571590000000,1767574290000000,'{}',NULL,NULL);
INSERT INTO "scheduler_alerts" VALUES('f882cb7d3906427db8381c734ad6bceb','runs-failed:fills','1 one-off or backfilled run(s) of fills failed for good, last run 109: ValueError: no data for that hour','Fix the cause, then retry or dismiss each.',0,1767575010000000,NULL,'{}','fills',109);
INSERT INTO "scheduler_alerts" VALUES('78fdbe64cc344277a3af2b250053df2e','job-stuck:stubborn','A run of stubborn that started at 2026-01-05 01:04 UTC has timed out or was cancelled, and will not stop.','Restart its process. Its ticks are skipped until then.',0,1767575130000000,NULL,'{}','stubborn',118);
CREATE TABLE scheduler_compatibility (
	version_table TEXT NOT NULL, 
	revision TEXT NOT NULL, 
	oldest TEXT NOT NULL, 
	PRIMARY KEY (version_table)
);
INSERT INTO "scheduler_compatibility" VALUES('mentoring_version','0008','0003');
INSERT INTO "scheduler_compatibility" VALUES('scheduler_version','0004','0003');
CREATE TABLE scheduler_exits (
	process TEXT NOT NULL, 
	host TEXT NOT NULL, 
	role TEXT NOT NULL, 
	started_at BIGINT NOT NULL, 
	ended_at BIGINT NOT NULL, 
	cause TEXT NOT NULL, 
	PRIMARY KEY (process)
);
INSERT INTO "scheduler_exits" VALUES('67a94b0af9ac','vm','server',1767484800000000,1767486300000000,'stop');
INSERT INTO "scheduler_exits" VALUES('6f12e086ae89','vm','server',1767488700000000,1767490500000000,'stop');
INSERT INTO "scheduler_exits" VALUES('85d700267521','vm','server',1767571200000000,1767571590000000,'silence');
CREATE TABLE scheduler_heartbeats (
	id INTEGER NOT NULL, 
	written_at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "scheduler_heartbeats" VALUES(4,1767490200000000);
INSERT INTO "scheduler_heartbeats" VALUES(5,1767571200000000);
INSERT INTO "scheduler_heartbeats" VALUES(6,1767574290000000);
INSERT INTO "scheduler_heartbeats" VALUES(7,1767574800000000);
CREATE TABLE scheduler_identity (
	id INTEGER NOT NULL, 
	database_id TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	watchdog_seen_at BIGINT, leap_from BIGINT, leap_to BIGINT, leap_confirmed_at BIGINT, 
	PRIMARY KEY (id)
);
INSERT INTO "scheduler_identity" VALUES(1,'06221b4a-6a20-4af7-b5d1-bd15a8a7d219',1767484800000000,NULL,NULL,NULL,NULL);
CREATE TABLE scheduler_outages (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	started_at BIGINT NOT NULL, 
	ended_at BIGINT NOT NULL, 
	cause TEXT NOT NULL, 
	notice_owed BOOLEAN NOT NULL, 
	UNIQUE (started_at)
);
INSERT INTO "scheduler_outages" VALUES(1,1767486300000000,1767488700000000,'stop',0);
INSERT INTO "scheduler_outages" VALUES(2,1767490500000000,1767571200000000,'stop',0);
INSERT INTO "scheduler_outages" VALUES(3,1767571590000000,1767574290000000,'silence',0);
CREATE TABLE scheduler_processes (
	id TEXT NOT NULL, 
	host TEXT NOT NULL, 
	role TEXT NOT NULL, 
	pid INTEGER NOT NULL, 
	jobs JSON NOT NULL, 
	lease FLOAT NOT NULL, 
	renewals BIGINT NOT NULL, 
	started_at BIGINT NOT NULL, 
	renewed_at BIGINT NOT NULL, 
	on_duty BOOLEAN, life_lock TEXT, still FLOAT, still_at_renewal BIGINT, 
	PRIMARY KEY (id)
);
INSERT INTO "scheduler_processes" VALUES('b48cb2ebc795','vm','server',11446,'{"auto-end-sessions": {"declared": true, "idempotent": true}, "expire-requests": {"declared": true, "idempotent": true}, "heartbeat": {"declared": true, "idempotent": true}, "monday-mail": {"declared": true, "idempotent": true}, "prune-history": {"declared": true, "idempotent": true}, "purge-tokens": {"declared": true, "idempotent": true}, "scheduled-report": {"declared": false, "idempotent": true}, "session-reminders": {"declared": true, "idempotent": true}, "weekly-reports": {"declared": true, "idempotent": true}, "work": {"declared": false, "idempotent": true}, "once": {"declared": false, "idempotent": false}, "again": {"declared": false, "idempotent": true}, "lines-up": {"declared": false, "idempotent": true}, "every-tick": {"declared": false, "idempotent": true}, "pruned": {"declared": true, "idempotent": false}, "moved": {"declared": true, "idempotent": false}, "fills": {"declared": false, "idempotent": true}, "stubborn": {"declared": false, "idempotent": false}}',60.0,23,1767574290000000,1767575130000000,1,':2169915',NULL,NULL);
CREATE TABLE scheduler_runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	schedule TEXT NOT NULL, 
	job TEXT NOT NULL, 
	status TEXT NOT NULL, 
	tick BIGINT NOT NULL, 
	attempt INTEGER NOT NULL, 
	flag BOOLEAN, 
	pooled BOOLEAN NOT NULL, 
	manual BOOLEAN DEFAULT 0 NOT NULL, 
	announced BOOLEAN DEFAULT 0 NOT NULL, 
	last_tick BIGINT, 
	start_at BIGINT, 
	started_at BIGINT, 
	duration_ms BIGINT, 
	bad_rows INTEGER DEFAULT '0' NOT NULL, 
	process TEXT, 
	args TEXT, 
	metrics TEXT, 
	error TEXT, 
	stack TEXT
, ready_at BIGINT, first_id BIGINT, cancel_at BIGINT, called_off_at BIGINT, "key" TEXT, lock_name TEXT, progress TEXT, requested BOOLEAN, unresolved BOOLEAN, failures INTEGER, origin TEXT DEFAULT 'schedule' NOT NULL);
INSERT INTO "scheduler_runs" VALUES(2,'purge-tokens','purge-tokens','succeeded',1767485100000000,1,NULL,0,0,0,NULL,1767485100000000,1767485100000000,0,0,'67a94b0af9ac',NULL,'{"purged": 0}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(19,'expire-requests','expire-requests','succeeded',1767489000000000,1,NULL,0,0,0,NULL,1767489000000000,1767489000000000,0,0,'6f12e086ae89',NULL,'{"expired": 0}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(24,'auto-end-sessions','auto-end-sessions','succeeded',1767489600000000,1,NULL,0,0,0,NULL,1767489600000000,1767489600000000,0,0,'6f12e086ae89',NULL,'{"ended": 0, "unattended": 0}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(26,'heartbeat','heartbeat','succeeded',1767490200000000,1,NULL,0,0,0,NULL,1767490200000000,1767490200000000,0,0,'6f12e086ae89',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(27,'session-reminders','session-reminders','succeeded',1767490200000000,1,NULL,0,0,0,NULL,1767490200000000,1767490200000000,0,0,'6f12e086ae89',NULL,'{"reminded": 0}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(28,'pruned','pruned','succeeded',1767490200000000,1,NULL,0,0,0,NULL,1767490200000000,1767490200000000,0,0,'6f12e086ae89',NULL,'{"said": null}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(29,'monday-mail','monday-mail','succeeded',1767490380000000,1,NULL,0,0,0,NULL,1767490380000000,1767490380000000,0,0,'6f12e086ae89',NULL,'{"mailed": 0}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(30,'moved','moved','succeeded',1767528000000000,1,NULL,0,0,0,NULL,1767528000000000,1767571200000000,0,0,'85d700267521',NULL,'{"said": null}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(31,'expire-requests','expire-requests','missed',1767492600000000,0,NULL,0,0,0,1767564600000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(32,'expire-requests','expire-requests','succeeded',1767568200000000,1,NULL,0,0,0,NULL,1767568200000000,1767571200000000,0,0,'85d700267521',NULL,'{"expired": 0}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(33,'heartbeat','heartbeat','missed',1767491100000000,0,NULL,0,0,0,1767570300000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(34,'session-reminders','session-reminders','missed',1767491100000000,0,NULL,0,0,0,1767570300000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(35,'monday-mail','monday-mail','missed',1767491280000000,0,NULL,0,0,0,1767569580000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(36,'auto-end-sessions','auto-end-sessions','missed',1767491400000000,0,NULL,0,0,0,1767568800000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(37,'heartbeat','heartbeat','succeeded',1767571200000000,1,NULL,0,0,0,NULL,1767571200000000,1767571200000000,0,0,'85d700267521',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(38,'session-reminders','session-reminders','succeeded',1767571200000000,1,NULL,0,0,0,NULL,1767571200000000,1767571200000000,0,0,'85d700267521',NULL,'{"reminded": 0}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(39,'monday-mail','monday-mail','succeeded',1767570480000000,1,NULL,0,0,0,NULL,1767570480000000,1767571200000000,0,0,'85d700267521',NULL,'{"mailed": 0}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(40,'auto-end-sessions','auto-end-sessions','succeeded',1767570600000000,1,NULL,0,0,0,NULL,1767570600000000,1767571200000000,0,0,'85d700267521',NULL,'{"ended": 0, "unattended": 1}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(41,'prune-history','prune-history','succeeded',1767497100000000,1,NULL,0,0,0,NULL,1767497100000000,1767571200000000,0,0,'85d700267521',NULL,'{"pruned": 0}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(42,'paused-interval','once','paused',1767571260000000,0,NULL,1,0,0,1767574860000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(43,'deleted','once','succeeded',1767571260000000,1,NULL,1,0,0,NULL,1767571260000000,1767571260000000,0,0,'85d700267521',NULL,'{"said": null}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(44,'hangs','work','timed_out',1767571320000000,1,NULL,1,0,0,NULL,1767571320000000,1767571320000000,120000,0,'85d700267521','{"takes": 9999}',NULL,'TimeoutError: the run took over 120 s','Timed out at:
  File "/app/tests/released/sample_jobs.py", line 17, in as_told
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
  File "/app/scheduler/clock.py", line 62, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/testing/clock.py", line 105, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(45,'interval','once','succeeded',1767571320000000,1,NULL,1,0,0,NULL,1767571320000000,1767571320000000,0,0,'85d700267521',NULL,'{"said": null}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(46,'over','once','succeeded',1767571320000000,1,NULL,1,0,0,NULL,1767571320000000,1767571320000000,0,0,'85d700267521',NULL,'{"said": null}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(47,'monday-mail','monday-mail','succeeded',1767571380000000,1,NULL,0,0,0,NULL,1767571380000000,1767571380000000,0,0,'85d700267521',NULL,'{"mailed": 0}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(48,'fails','work','failed',1767571380000000,1,NULL,1,0,0,NULL,1767571380000000,1767571440000000,0,0,'85d700267521','{"fails": true}',NULL,'ValueError: no','Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 19, in as_told
    raise ValueError("no")
ValueError: no
',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(49,'hangs','work','skipped',1767571320000000,2,NULL,1,0,0,NULL,1767572340000000,NULL,NULL,0,NULL,'{"takes": 9999}',NULL,'The retry gave way to the next tick.',NULL,NULL,44,NULL,1767571440000000,NULL,NULL,NULL,0,NULL,1,'schedule');
INSERT INTO "scheduler_runs" VALUES(50,'hangs','work','timed_out',1767571440000000,1,NULL,1,0,0,NULL,1767571440000000,1767571440000000,120000,0,'85d700267521','{"takes": 9999}',NULL,'TimeoutError: the run took over 120 s','Timed out at:
  File "/app/tests/released/sample_jobs.py", line 17, in as_told
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
  File "/app/scheduler/clock.py", line 62, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/testing/clock.py", line 105, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(51,'over','once','succeeded',1767571440000000,1,NULL,1,0,0,NULL,1767571440000000,1767571440000000,0,0,'85d700267521',NULL,'{"said": null}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(52,'fails','work','failed',1767571380000000,2,NULL,1,0,0,NULL,1767572340000000,1767574290000000,0,0,'b48cb2ebc795','{"fails": true}',NULL,'ValueError: no','Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 19, in as_told
    raise ValueError("no")
ValueError: no
',NULL,48,NULL,NULL,NULL,NULL,NULL,0,NULL,1,'schedule');
INSERT INTO "scheduler_runs" VALUES(53,'purge-tokens','purge-tokens','paused',1767571500000000,0,NULL,0,0,0,1767571500000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(54,'jittered','once','missed',1767571500000000,1,NULL,1,0,0,NULL,1767571630445760,NULL,NULL,0,NULL,NULL,NULL,'It gave way to a later tick.',NULL,NULL,NULL,NULL,1767574290000000,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(55,'hangs','work','skipped',1767571440000000,2,NULL,1,0,0,NULL,1767572460000000,NULL,NULL,0,NULL,'{"takes": 9999}',NULL,'The retry gave way to the next tick.',NULL,NULL,50,NULL,1767571560000000,NULL,NULL,NULL,0,NULL,1,'schedule');
INSERT INTO "scheduler_runs" VALUES(56,'hangs','work','interrupted',1767571560000000,1,NULL,1,0,0,NULL,1767571560000000,1767571560000000,2790000,0,'85d700267521','{"takes": 9999}',NULL,'The process died or froze before the run ended.',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(57,'resumed','once','paused',1767572400000000,0,NULL,1,0,0,1767573600000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(58,'heartbeat','heartbeat','missed',1767572100000000,0,NULL,0,0,0,1767573000000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(59,'session-reminders','session-reminders','missed',1767572100000000,0,NULL,0,0,0,1767573000000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(60,'monday-mail','monday-mail','missed',1767572280000000,0,NULL,0,0,0,1767573180000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(61,'auto-end-sessions','auto-end-sessions','missed',1767572400000000,0,NULL,0,0,0,1767572400000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(62,'expire-requests','expire-requests','missed',1767572700000000,0,NULL,0,0,0,1767572700000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(63,'heartbeat','heartbeat','succeeded',1767573900000000,1,NULL,0,0,0,NULL,1767573900000000,1767574290000000,0,0,'b48cb2ebc795',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(64,'session-reminders','session-reminders','succeeded',1767573900000000,1,NULL,0,0,0,NULL,1767573900000000,1767574290000000,0,0,'b48cb2ebc795',NULL,'{"reminded": 0}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(65,'monday-mail','monday-mail','succeeded',1767574080000000,1,NULL,0,0,0,NULL,1767574080000000,1767574290000000,0,0,'b48cb2ebc795',NULL,'{"mailed": 0}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(66,'auto-end-sessions','auto-end-sessions','succeeded',1767574200000000,1,NULL,0,0,0,NULL,1767574200000000,1767574290000000,0,0,'b48cb2ebc795',NULL,'{"ended": 0, "unattended": 0}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(67,'expire-requests','expire-requests','succeeded',1767574200000000,1,NULL,0,0,0,NULL,1767574200000000,1767574290000000,0,0,'b48cb2ebc795',NULL,'{"expired": 1}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(68,'greets','work','missed',1767571800000000,0,NULL,1,0,0,1767573600000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(69,'rests','work','paused',1767571800000000,0,NULL,1,0,0,1767574800000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(71,'greets','work','succeeded',1767574200000000,1,NULL,1,0,0,NULL,1767574200000000,1767574290000000,0,0,'b48cb2ebc795','{"say": "Gr\u00fc\u00dfe, ''all'' \\ \u65e5\u672c"}','{"said": "Gr\u00fc\u00dfe, ''all'' \\ \u65e5\u672c"}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(72,'interval','once','succeeded',1767572820000000,1,NULL,1,0,0,NULL,1767572820000000,1767574290000000,0,0,'b48cb2ebc795',NULL,'{"said": null}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(73,'jittered','once','succeeded',1767573300000000,1,NULL,1,0,0,NULL,1767573468800713,1767574290000000,0,0,'b48cb2ebc795',NULL,'{"said": null}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(74,'~663cc499beaf6a387d190c1','once','succeeded',1767574290000000,1,NULL,1,0,0,NULL,NULL,1767574290000000,0,0,'b48cb2ebc795','{"say": "done", "steps": 3}','{"said": "done"}',NULL,NULL,1767574290000000,NULL,NULL,NULL,'done',NULL,'[3, 3, "Gr\u00f6\u00dfe"]',NULL,NULL,NULL,'enqueued');
INSERT INTO "scheduler_runs" VALUES(75,'~663cc499c02c7dd799502ad','once','succeeded',1767574290000000,1,NULL,1,0,0,NULL,NULL,1767574290000000,0,1,'b48cb2ebc795','{"bad_row": true, "say": "bad row"}','{"said": "bad row"}','row 7: KeyError: ''name''',NULL,1767574290000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'enqueued');
INSERT INTO "scheduler_runs" VALUES(76,'~663cc499c98d6b889405aed','once','failed',1767574290000000,1,NULL,1,0,0,NULL,NULL,1767574290000000,0,0,'b48cb2ebc795','{"fails": true, "say": "unresolved"}',NULL,'ValueError: no','Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 19, in as_told
    raise ValueError("no")
ValueError: no
',1767574290000000,NULL,NULL,NULL,'unresolved',NULL,NULL,NULL,1,NULL,'enqueued');
INSERT INTO "scheduler_runs" VALUES(77,'~663cc499ca516dea3b5dd86','once','failed',1767574290000000,1,NULL,1,0,0,NULL,NULL,1767574290000000,0,0,'b48cb2ebc795','{"fails": true, "say": "dismissed"}',NULL,'ValueError: no','Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 19, in as_told
    raise ValueError("no")
ValueError: no
',1767574290000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'enqueued');
INSERT INTO "scheduler_runs" VALUES(78,'~663cc499cb4c1da855a0de2','once','failed',1767574290000000,1,NULL,1,0,0,NULL,NULL,1767574290000000,0,0,'b48cb2ebc795','{"fails_until": 1, "say": "retried"}',NULL,'ValueError: no','Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 19, in as_told
    raise ValueError("no")
ValueError: no
',1767574290000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'enqueued');
INSERT INTO "scheduler_runs" VALUES(79,'~663cc499cc88960063177a9','once','cancelled',1767574290000000,1,NULL,1,0,0,NULL,NULL,1767574290000000,20000,0,'b48cb2ebc795','{"say": "stopped", "takes": 200}',NULL,NULL,NULL,1767574290000000,NULL,1767574310000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'enqueued');
INSERT INTO "scheduler_runs" VALUES(80,'~663cc499cd8fdbe92224219','once','cancelled',1767574890000000,1,NULL,1,0,0,NULL,NULL,NULL,NULL,0,NULL,'{"say": "called off"}',NULL,'It was cancelled before it started.',NULL,1767574890000000,NULL,NULL,1767574310000000,'called-off',NULL,NULL,NULL,NULL,NULL,'enqueued');
INSERT INTO "scheduler_runs" VALUES(81,'~663cc499cec13b43a4c8d25','again','failed',1767574290000000,1,NULL,1,0,0,NULL,NULL,1767574290000000,0,0,'b48cb2ebc795','{"fails": true, "say": "retrying"}',NULL,'ValueError: no','Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 19, in as_told
    raise ValueError("no")
ValueError: no
',1767574290000000,NULL,NULL,NULL,'retrying',NULL,NULL,NULL,NULL,NULL,'enqueued');
INSERT INTO "scheduler_runs" VALUES(82,'~663cc499cec13b43a4c8d25','again','failed',1767574290000000,2,NULL,1,0,0,1767574890000000,NULL,1767574890000000,0,0,'b48cb2ebc795','{"fails": true, "say": "retrying"}',NULL,'ValueError: no','Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 19, in as_told
    raise ValueError("no")
ValueError: no
',1767574890000000,81,NULL,NULL,'retrying',NULL,NULL,0,NULL,1,'enqueued');
INSERT INTO "scheduler_runs" VALUES(83,'~663cc499cb4c1da855a0de2','once','succeeded',1767574290000000,2,NULL,1,0,0,1767574310000000,NULL,1767574310000000,0,0,'b48cb2ebc795','{"fails_until": 1, "say": "retried"}','{"said": "retried"}',NULL,NULL,1767574310000000,78,NULL,NULL,NULL,NULL,NULL,1,NULL,1,'enqueued');
INSERT INTO "scheduler_runs" VALUES(84,'interval','once','succeeded',1767574320000000,1,NULL,1,0,0,NULL,1767574320000000,1767574320000000,0,0,'b48cb2ebc795',NULL,'{"said": null}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(85,'hangs','work','skipped',1767571560000000,2,NULL,1,0,0,NULL,1767574350000000,NULL,NULL,0,NULL,'{"takes": 9999}',NULL,'The retry gave way to the next tick.',NULL,NULL,56,NULL,1767574350000000,NULL,NULL,NULL,0,NULL,0,'schedule');
INSERT INTO "scheduler_runs" VALUES(86,'hangs','work','missed',1767571680000000,0,NULL,1,0,0,1767574200000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(87,'hangs','work','timed_out',1767574320000000,1,NULL,1,0,0,NULL,1767574320000000,1767574350000000,120000,0,'b48cb2ebc795','{"takes": 9999}',NULL,'TimeoutError: the run took over 120 s','Timed out at:
  File "/app/tests/released/sample_jobs.py", line 17, in as_told
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
  File "/app/scheduler/clock.py", line 62, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/testing/clock.py", line 105, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(88,'hangs','work','skipped',1767574440000000,0,NULL,1,0,0,1767574440000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(89,'hangs','work','skipped',1767574320000000,2,NULL,1,0,0,NULL,1767575370000000,NULL,NULL,0,NULL,'{"takes": 9999}',NULL,'The retry gave way to the next tick.',NULL,NULL,87,NULL,1767574560000000,NULL,NULL,NULL,0,NULL,1,'schedule');
INSERT INTO "scheduler_runs" VALUES(90,'moved','moved','succeeded',1767574500000000,1,NULL,0,0,0,NULL,1767574500000000,1767574500000000,0,0,'b48cb2ebc795',NULL,'{"said": null}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(91,'hangs','work','timed_out',1767574560000000,1,NULL,1,0,0,NULL,1767574560000000,1767574560000000,120000,0,'b48cb2ebc795','{"takes": 9999}',NULL,'TimeoutError: the run took over 120 s','Timed out at:
  File "/app/tests/released/sample_jobs.py", line 17, in as_told
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
  File "/app/scheduler/clock.py", line 62, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/testing/clock.py", line 105, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(92,'hangs','work','skipped',1767574560000000,2,NULL,1,0,0,NULL,1767575580000000,NULL,NULL,0,NULL,'{"takes": 9999}',NULL,'The retry gave way to the next tick.',NULL,NULL,91,NULL,1767574680000000,NULL,NULL,NULL,0,NULL,1,'schedule');
INSERT INTO "scheduler_runs" VALUES(93,'hangs','work','timed_out',1767574680000000,1,NULL,1,0,0,NULL,1767574680000000,1767574680000000,120000,0,'b48cb2ebc795','{"takes": 9999}',NULL,'TimeoutError: the run took over 120 s','Timed out at:
  File "/app/tests/released/sample_jobs.py", line 17, in as_told
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
  File "/app/scheduler/clock.py", line 62, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/testing/clock.py", line 105, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(94,'hangs','work','queued',1767574680000000,2,1,1,0,0,NULL,1767575700000000,NULL,NULL,0,NULL,'{"takes": 9999}',NULL,NULL,NULL,NULL,93,NULL,NULL,NULL,NULL,NULL,0,NULL,1,'schedule');
INSERT INTO "scheduler_runs" VALUES(95,'expire-requests','expire-requests','succeeded',1767574800000000,1,NULL,0,0,0,NULL,1767574800000000,1767574800000000,0,0,'b48cb2ebc795',NULL,'{"expired": 0}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(96,'heartbeat','heartbeat','succeeded',1767574800000000,1,NULL,0,0,0,NULL,1767574800000000,1767574800000000,0,0,'b48cb2ebc795',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(97,'session-reminders','session-reminders','succeeded',1767574800000000,1,NULL,0,0,0,NULL,1767574800000000,1767574800000000,0,0,'b48cb2ebc795',NULL,'{"reminded": 0}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(99,'resumed','once','succeeded',1767574800000000,1,NULL,1,0,0,NULL,1767574800000000,1767574800000000,0,0,'b48cb2ebc795',NULL,'{"said": null}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(100,'greets','work','succeeded',1767574800000000,1,NULL,1,0,0,NULL,1767574800000000,1767574800000000,0,0,'b48cb2ebc795','{"say": "Gr\u00fc\u00dfe, ''all'' \\ \u65e5\u672c"}','{"said": "Gr\u00fc\u00dfe, ''all'' \\ \u65e5\u672c"}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(102,'~663cc499cec13b43a4c8d25','again','queued',1767574290000000,3,NULL,1,0,0,1767576090000000,NULL,NULL,NULL,0,NULL,'{"fails": true, "say": "retrying"}',NULL,NULL,NULL,1767576090000000,81,NULL,NULL,'retrying',NULL,NULL,0,NULL,2,'enqueued');
INSERT INTO "scheduler_runs" VALUES(103,'monday-mail','monday-mail','succeeded',1767574980000000,1,NULL,0,0,0,NULL,1767574980000000,1767574980000000,0,0,'b48cb2ebc795',NULL,'{"mailed": 0}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(104,'fails','work','failed',1767574980000000,1,NULL,1,0,0,NULL,1767574980000000,1767574980000000,0,0,'b48cb2ebc795','{"fails": true}',NULL,'ValueError: no','Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 19, in as_told
    raise ValueError("no")
ValueError: no
',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(105,'fails','work','queued',1767574980000000,2,1,1,0,0,NULL,1767575880000000,NULL,NULL,0,NULL,'{"fails": true}',NULL,NULL,NULL,NULL,104,NULL,NULL,NULL,NULL,NULL,0,NULL,1,'schedule');
INSERT INTO "scheduler_runs" VALUES(106,'every-tick-1','every-tick','running',1767574980000000,1,1,1,0,0,NULL,1767574980000000,1767574980000000,NULL,0,'b48cb2ebc795','{"takes": 200}',NULL,NULL,NULL,1767574980000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(107,'lines-up-1','lines-up','running',1767574980000000,1,1,1,0,0,NULL,1767574980000000,1767574980000000,NULL,0,'b48cb2ebc795','{"takes": 200}',NULL,NULL,NULL,1767574980000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(108,'fills','fills','succeeded',1767402000000000,1,NULL,1,0,0,1767574980000000,NULL,1767574980000000,0,0,'b48cb2ebc795',NULL,NULL,NULL,NULL,1767574980000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'backfill');
INSERT INTO "scheduler_runs" VALUES(109,'fills','fills','failed',1767405600000000,1,NULL,1,0,0,1767574980000000,NULL,1767574980000000,0,0,'b48cb2ebc795',NULL,NULL,'ValueError: no data for that hour','Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 37, in fills
    raise ValueError("no data for that hour")
ValueError: no data for that hour
',1767574980000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,0,'backfill');
INSERT INTO "scheduler_runs" VALUES(110,'fills','fills','running',1767409200000000,1,NULL,1,0,0,1767574980000000,NULL,1767574980000000,NULL,0,'b48cb2ebc795',NULL,NULL,NULL,NULL,1767574980000000,NULL,NULL,NULL,NULL,'backfill fills',NULL,NULL,NULL,0,'backfill');
INSERT INTO "scheduler_runs" VALUES(111,'fills','fills','queued',1767412800000000,1,NULL,1,0,0,1767574980000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,1767574980000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'backfill');
INSERT INTO "scheduler_runs" VALUES(112,'fills','fills','queued',1767416400000000,1,NULL,1,0,0,1767574980000000,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,1767574980000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'backfill');
INSERT INTO "scheduler_runs" VALUES(113,'weekly-reports','weekly-reports','succeeded',1767575010000001,1,NULL,0,1,0,NULL,1767575010000000,1767575010000000,0,0,'b48cb2ebc795',NULL,'{"reports": 4}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(114,'every-tick-1','every-tick','queued',1767575040000000,1,NULL,1,0,0,1767575040000000,NULL,NULL,NULL,0,NULL,'{"takes": 200}',NULL,NULL,NULL,1767575040000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(115,'lines-up-1','lines-up','skipped',1767575040000000,1,NULL,1,0,0,1767575040000000,NULL,NULL,NULL,0,NULL,'{"takes": 200}',NULL,'It gave way to a later tick.',NULL,1767575040000000,NULL,NULL,1767575100000000,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(116,'~663cc49ad2ef634a842c447','again','running',1767575070000000,1,NULL,1,0,0,NULL,NULL,1767575070000000,NULL,0,'b48cb2ebc795','{"say": "first", "steps": 10, "takes": 200}',NULL,NULL,NULL,1767575070000000,NULL,NULL,NULL,'order-7','key order-7','[3, 10, "Gr\u00f6\u00dfe"]',NULL,NULL,NULL,'enqueued');
INSERT INTO "scheduler_runs" VALUES(117,'~663cc49ad3acc6669cfcc9f','once','running',1767575070000000,1,NULL,1,0,0,NULL,NULL,1767575070000000,NULL,0,'b48cb2ebc795','{"say": "cut short", "takes": 200}',NULL,NULL,NULL,1767575070000000,NULL,NULL,NULL,NULL,'~663cc49ad3acc6669cfcc9f',NULL,NULL,NULL,NULL,'enqueued');
INSERT INTO "scheduler_runs" VALUES(118,'~663cc49ad4a2d49946b612d','stubborn','timed_out',1767575070000000,1,NULL,1,0,0,NULL,NULL,1767575070000000,10000,0,'b48cb2ebc795',NULL,NULL,'TimeoutError: the run took over 10 s','Timed out at:
  File "/app/tests/released/sample_jobs.py", line 46, in stubborn
    await clock.sleep(left)
  File "/app/scheduler/clock.py", line 62, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/testing/clock.py", line 105, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
',1767575070000000,NULL,NULL,NULL,'stuck','key stuck',NULL,NULL,NULL,NULL,'enqueued');
INSERT INTO "scheduler_runs" VALUES(119,'by-hand','again','running',1767575070000001,1,1,1,1,0,NULL,1767575070000000,1767575070000000,NULL,0,'b48cb2ebc795','{"takes": 200}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(120,'~663cc49af0d70cfb35dd619','again','queued',1767575071000000,1,NULL,1,0,0,NULL,NULL,NULL,NULL,0,NULL,'{"say": "second"}',NULL,NULL,NULL,1767575071000000,NULL,NULL,NULL,'order-7',NULL,NULL,NULL,NULL,NULL,'enqueued');
INSERT INTO "scheduler_runs" VALUES(121,'~663cc49af18404aa8546a02','once','queued',1767576871000000,1,NULL,1,0,0,NULL,NULL,NULL,NULL,0,NULL,'{"say": "delayed"}',NULL,NULL,NULL,1767576871000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'enqueued');
INSERT INTO "scheduler_runs" VALUES(122,'~663cc49af25b61b4dad7fb9','once','queued',1799107200000000,1,NULL,1,0,0,NULL,NULL,NULL,NULL,0,NULL,'{"say": "next year"}',NULL,NULL,NULL,1799107200000000,NULL,NULL,NULL,'far',NULL,NULL,NULL,NULL,NULL,'enqueued');
INSERT INTO "scheduler_runs" VALUES(123,'runs','work','running',1767575100000000,1,1,1,0,0,NULL,1767575100000000,1767575100000000,NULL,0,'b48cb2ebc795','{"takes": 60}',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(124,'waits','work','queued',1767575100000000,1,1,1,0,0,NULL,1767575100000000,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(125,'jittered','once','queued',1767575100000000,1,1,1,0,0,NULL,1767575606981937,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(126,'every-tick-1','every-tick','queued',1767575100000000,1,NULL,1,0,0,1767575100000000,NULL,NULL,NULL,0,NULL,'{"takes": 200}',NULL,NULL,NULL,1767575100000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(127,'lines-up-1','lines-up','queued',1767575100000000,1,NULL,1,0,0,1767575100000000,NULL,NULL,NULL,0,NULL,'{"takes": 200}',NULL,NULL,NULL,1767575100000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
INSERT INTO "scheduler_runs" VALUES(128,'~663cc49b8ada4750395beae','once','queued',1767575130000000,1,NULL,1,0,0,NULL,NULL,NULL,NULL,0,NULL,'{"a": [2], "b": 1, "say": "due"}',NULL,NULL,NULL,1767575130000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'enqueued');
INSERT INTO "scheduler_runs" VALUES(129,'moved','moved','queued',1767575130000001,1,1,0,1,0,NULL,1767575130000000,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'schedule');
CREATE TABLE scheduler_schedules (
	"key" TEXT NOT NULL, 
	job TEXT NOT NULL, 
	cron TEXT NOT NULL, 
	timezone TEXT NOT NULL, 
	args TEXT, 
	pooled BOOLEAN NOT NULL, 
	paused_at BIGINT, 
	next_tick BIGINT NOT NULL, 
	computed_at BIGINT NOT NULL, 
	unreadable TEXT, 
	stretch_status TEXT, 
	stretch_start BIGINT, 
	replay_until BIGINT, 
	pruned_from BIGINT, 
	pruned_through BIGINT, extras TEXT, upcoming BIGINT, rescheduled BOOLEAN, since_run BIGINT, 
	PRIMARY KEY ("key")
)
 WITHOUT ROWID

;
INSERT INTO "scheduler_schedules" VALUES('auto-end-sessions','auto-end-sessions','20,50 * * * *','UTC',NULL,0,NULL,1767576000000000,1767574290000000,NULL,NULL,NULL,NULL,1767486000000000,1767487800000000,NULL,NULL,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('bounded','once','*/15 * * * *','UTC',NULL,1,NULL,253370764800000000,1767571200000000,NULL,NULL,NULL,NULL,NULL,NULL,'{"start": "2026-01-05T01:10:00+00:00", "end": "2026-01-05T01:40:00+00:00"}',1767575700000000,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('by-hand','again','0 0 1 1 *','UTC','{"takes": 200}',1,NULL,1798761600000000,1767575070000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('every-tick-1','every-tick','','UTC','{"takes": 200}',1,NULL,253370764800000000,1767575100000000,NULL,NULL,NULL,NULL,NULL,NULL,'{"every": 60.0, "start": "2026-01-05T01:03:00+00:00", "end": "2026-01-05T01:06:00+00:00"}',1767575160000000,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('expire-requests','expire-requests','*/25 * * * *','Asia/Tokyo',NULL,0,NULL,1767576300000000,1767574800000000,NULL,NULL,NULL,NULL,1767485400000000,1767485400000000,NULL,NULL,1,0);
INSERT INTO "scheduler_schedules" VALUES('fails','work','3 * * * *','Europe/Paris','{"fails": true}',1,NULL,1767578580000000,1767574980000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('fills','fills','0 * 3 1 *','UTC',NULL,1,NULL,1798934400000000,1767571200000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('greets','work','*/10 * * * *','Europe/Paris','{"say": "Gr\u00fc\u00dfe, ''all'' \\ \u65e5\u672c"}',1,NULL,1767575400000000,1767574800000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('hangs','work','*/2 1 5 1 *','Europe/Paris','{"takes": 9999}',1,NULL,1799107200000000,1767574680000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('heartbeat','heartbeat','*/15 * * * *','UTC',NULL,0,NULL,1767575700000000,1767574800000000,NULL,NULL,NULL,NULL,1767485700000000,1767489300000000,NULL,NULL,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('interval','once','','UTC',NULL,1,NULL,253370764800000000,1767574320000000,NULL,NULL,NULL,NULL,NULL,NULL,'{"every": 1500.0, "start": "2026-01-05T00:02:00+00:00"}',1767575820000000,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('jittered','once','5,35 * * * *','UTC',NULL,1,NULL,253370764800000000,1767575100000000,NULL,NULL,NULL,NULL,NULL,NULL,'{"jitter": 600.0}',1767576900000000,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('lines-up-1','lines-up','','UTC','{"takes": 200}',1,NULL,253370764800000000,1767575100000000,NULL,NULL,NULL,NULL,NULL,NULL,'{"every": 60.0, "start": "2026-01-05T01:03:00+00:00", "end": "2026-01-05T01:06:00+00:00"}',1767575160000000,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('monday-mail','monday-mail','3,18,33,48 * * * SUN,MON,TUE','UTC',NULL,0,NULL,1767575880000000,1767574980000000,NULL,NULL,NULL,NULL,1767484980000000,1767489480000000,NULL,NULL,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('moved','moved','','UTC',NULL,0,NULL,253370764800000000,1767574500000000,NULL,NULL,NULL,NULL,NULL,NULL,'{"every": 1200.0, "start": "2026-01-05T00:55:00+00:00"}',1767575700000000,1,0);
INSERT INTO "scheduler_schedules" VALUES('over','once','*/2 * * * *','UTC',NULL,1,NULL,253370764800000000,1767571440000000,NULL,NULL,NULL,NULL,NULL,NULL,'{"end": "2026-01-05T00:05:00+00:00"}',NULL,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('paused-interval','once','','UTC',NULL,1,1767571200000000,253370764800000000,1767574860000000,NULL,'paused',1767571260000000,NULL,NULL,NULL,'{"every": 1800.0, "start": "2026-01-05T00:01:00+00:00"}',1767576660000000,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('prune-history','prune-history','25 3 * * *','UTC',NULL,0,NULL,1767583500000000,1767571200000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('pruned','pruned','*/10 * * * *','UTC',NULL,0,NULL,253370764800000000,1767490200000000,NULL,NULL,NULL,NULL,1767485400000000,1767489600000000,'{"start": "2026-01-04T00:05:00+00:00", "end": "2026-01-04T01:35:00+00:00"}',NULL,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('purge-tokens','purge-tokens','5 0 * * *','UTC',NULL,0,1767571200000000,1767657900000000,1767571500000000,NULL,'paused',1767571500000000,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('report-1','scheduled-report','0 6 * * MON','Europe/Paris','{"id": 1}',1,NULL,1767589200000000,1767571200000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('report-2','scheduled-report','0 7 * * *','UTC','{"id": 2}',1,1767571200000000,1767596400000000,1767571200000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('rests','work','*/10 * * * *','Europe/Paris',NULL,1,1767571200000000,1767575400000000,1767574800000000,NULL,'paused',1767571800000000,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('resumed','once','*/20 * * * *','UTC',NULL,1,NULL,1767576000000000,1767574800000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('runs','work','5 2 * * *','Europe/Paris','{"takes": 60}',1,NULL,1767661500000000,1767575100000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('session-reminders','session-reminders','0,15,30,45 * * * *','UTC',NULL,0,NULL,1767575700000000,1767574800000000,NULL,NULL,NULL,NULL,1767485700000000,1767489300000000,NULL,NULL,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('waits','work','5 2 * * *','Europe/Paris',NULL,1,NULL,1767661500000000,1767575100000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "scheduler_schedules" VALUES('weekly-reports','weekly-reports','1 6 * * 5','UTC',NULL,0,NULL,1767938460000000,1767484800000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
CREATE TABLE scheduler_sign_outs (
	digest TEXT NOT NULL, 
	expires_at BIGINT NOT NULL, 
	PRIMARY KEY (digest)
);
CREATE TABLE scheduler_tallies (
	job TEXT NOT NULL, 
	bucket BIGINT NOT NULL, 
	status TEXT NOT NULL, 
	process TEXT NOT NULL, 
	runs BIGINT NOT NULL, 
	duration_ms BIGINT NOT NULL, 
	lateness_ms BIGINT NOT NULL, 
	PRIMARY KEY (job, bucket, status, process)
)
 WITHOUT ROWID

;
INSERT INTO "scheduler_tallies" VALUES('again',1767574200000000,'failed','b48cb2ebc795',1,0,0);
INSERT INTO "scheduler_tallies" VALUES('again',1767574800000000,'failed','b48cb2ebc795',1,0,0);
INSERT INTO "scheduler_tallies" VALUES('auto-end-sessions',1767570600000000,'succeeded','85d700267521',1,0,600000);
INSERT INTO "scheduler_tallies" VALUES('auto-end-sessions',1767574200000000,'succeeded','b48cb2ebc795',1,0,90000);
INSERT INTO "scheduler_tallies" VALUES('expire-requests',1767568200000000,'succeeded','85d700267521',1,0,3000000);
INSERT INTO "scheduler_tallies" VALUES('expire-requests',1767574200000000,'succeeded','b48cb2ebc795',1,0,90000);
INSERT INTO "scheduler_tallies" VALUES('expire-requests',1767574800000000,'succeeded','b48cb2ebc795',1,0,0);
INSERT INTO "scheduler_tallies" VALUES('fills',1767574800000000,'failed','b48cb2ebc795',1,0,0);
INSERT INTO "scheduler_tallies" VALUES('fills',1767574800000000,'succeeded','b48cb2ebc795',1,0,0);
INSERT INTO "scheduler_tallies" VALUES('heartbeat',1767571200000000,'succeeded','85d700267521',1,0,0);
INSERT INTO "scheduler_tallies" VALUES('heartbeat',1767573900000000,'succeeded','b48cb2ebc795',1,0,390000);
INSERT INTO "scheduler_tallies" VALUES('heartbeat',1767574800000000,'succeeded','b48cb2ebc795',1,0,0);
INSERT INTO "scheduler_tallies" VALUES('monday-mail',1767570300000000,'succeeded','85d700267521',1,0,720000);
INSERT INTO "scheduler_tallies" VALUES('monday-mail',1767571200000000,'succeeded','85d700267521',1,0,0);
INSERT INTO "scheduler_tallies" VALUES('monday-mail',1767573900000000,'succeeded','b48cb2ebc795',1,0,210000);
INSERT INTO "scheduler_tallies" VALUES('monday-mail',1767574800000000,'succeeded','b48cb2ebc795',1,0,0);
INSERT INTO "scheduler_tallies" VALUES('moved',1767528000000000,'succeeded','85d700267521',1,0,43200000);
INSERT INTO "scheduler_tallies" VALUES('moved',1767574500000000,'succeeded','b48cb2ebc795',1,0,0);
INSERT INTO "scheduler_tallies" VALUES('once',1767571200000000,'succeeded','85d700267521',4,0,0);
INSERT INTO "scheduler_tallies" VALUES('once',1767572700000000,'succeeded','b48cb2ebc795',1,0,1470000);
INSERT INTO "scheduler_tallies" VALUES('once',1767573300000000,'succeeded','b48cb2ebc795',1,0,821199);
INSERT INTO "scheduler_tallies" VALUES('once',1767574200000000,'cancelled','b48cb2ebc795',1,20000,0);
INSERT INTO "scheduler_tallies" VALUES('once',1767574200000000,'failed','b48cb2ebc795',3,0,0);
INSERT INTO "scheduler_tallies" VALUES('once',1767574200000000,'succeeded','b48cb2ebc795',4,0,0);
INSERT INTO "scheduler_tallies" VALUES('once',1767574800000000,'succeeded','b48cb2ebc795',1,0,0);
INSERT INTO "scheduler_tallies" VALUES('prune-history',1767497100000000,'succeeded','85d700267521',1,0,74100000);
INSERT INTO "scheduler_tallies" VALUES('session-reminders',1767571200000000,'succeeded','85d700267521',1,0,0);
INSERT INTO "scheduler_tallies" VALUES('session-reminders',1767573900000000,'succeeded','b48cb2ebc795',1,0,390000);
INSERT INTO "scheduler_tallies" VALUES('session-reminders',1767574800000000,'succeeded','b48cb2ebc795',1,0,0);
INSERT INTO "scheduler_tallies" VALUES('weekly-reports',1767574800000000,'succeeded','b48cb2ebc795',1,0,0);
INSERT INTO "scheduler_tallies" VALUES('work',1767571200000000,'failed','85d700267521',1,0,60000);
INSERT INTO "scheduler_tallies" VALUES('work',1767571200000000,'failed','b48cb2ebc795',1,0,2910000);
INSERT INTO "scheduler_tallies" VALUES('work',1767571200000000,'timed_out','85d700267521',2,240000,0);
INSERT INTO "scheduler_tallies" VALUES('work',1767571500000000,'interrupted','85d700267521',1,2790000,0);
INSERT INTO "scheduler_tallies" VALUES('work',1767574200000000,'succeeded','b48cb2ebc795',1,0,90000);
INSERT INTO "scheduler_tallies" VALUES('work',1767574200000000,'timed_out','b48cb2ebc795',1,120000,30000);
INSERT INTO "scheduler_tallies" VALUES('work',1767574500000000,'timed_out','b48cb2ebc795',2,240000,0);
INSERT INTO "scheduler_tallies" VALUES('work',1767574800000000,'failed','b48cb2ebc795',1,0,0);
INSERT INTO "scheduler_tallies" VALUES('work',1767574800000000,'succeeded','b48cb2ebc795',1,0,0);
CREATE TABLE scheduler_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT scheduler_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "scheduler_version" VALUES('0004');
CREATE TABLE sessions (
	id INTEGER NOT NULL, 
	mentor_id INTEGER NOT NULL, 
	mentee_id INTEGER NOT NULL, 
	starts_at BIGINT NOT NULL, 
	minutes INTEGER NOT NULL, 
	topic TEXT NOT NULL, 
	status TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	hourly_rate BIGINT NOT NULL, 
	currency TEXT NOT NULL, 
	revision INTEGER DEFAULT '0' NOT NULL, 
	moved_at BIGINT, 
	reminded_at BIGINT, 
	started_at BIGINT, 
	billed_at BIGINT, 
	billed_minutes INTEGER, 
	billed_amount BIGINT, day_reminded_at BIGINT, corrected_at BIGINT, imported_start BIGINT, 
	PRIMARY KEY (id), 
	CONSTRAINT billed_once_completed CHECK ((status = 'completed') = (billed_amount IS NOT NULL)), 
	FOREIGN KEY(mentor_id) REFERENCES users (id), 
	FOREIGN KEY(mentee_id) REFERENCES users (id)
);
INSERT INTO "sessions" VALUES(1,4,2,1767139200000000,60,'Careers','completed',1767571200000000,15000,'HUF',0,NULL,NULL,1767568500000000,1767571200000000,45,11250,NULL,NULL,NULL);
INSERT INTO "sessions" VALUES(2,5,2,1766966400000000,60,'Careers','completed',1767571200000000,7000,'JPY',0,NULL,NULL,1767568500000000,1767571200000000,45,5000,NULL,1767575010000000,NULL);
INSERT INTO "sessions" VALUES(3,6,2,1766793600000000,60,'Careers','completed',1767571200000000,25500,'KWD',0,NULL,NULL,1767568500000000,1767571200000000,45,19125,NULL,NULL,NULL);
INSERT INTO "sessions" VALUES(4,1,2,1766707200000000,60,'Careers','completed',1767571200000000,9000,'EUR',0,NULL,NULL,1767568200000000,1767571200000000,50,7500,NULL,NULL,NULL);
INSERT INTO "sessions" VALUES(5,1,2,1766275200000000,60,'Careers','completed',1767225600000000,9000,'EUR',0,NULL,NULL,1767222000000000,1767225600000000,45,6750,NULL,1767575010000000,NULL);
INSERT INTO "sessions" VALUES(6,1,2,1767553200000000,60,'Careers','unattended',1767571200000000,9000,'EUR',0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "sessions" VALUES(7,1,2,1767582000000000,60,'Careers','scheduled',1767571200000000,9000,'EUR',0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "sessions" VALUES(8,1,2,1767744000000000,60,'Careers','cancelled',1767571200000000,9000,'EUR',1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "sessions" VALUES(9,1,2,1767573000000000,60,'Careers','running',1767571200000000,9000,'EUR',0,NULL,NULL,1767571200000000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "sessions" VALUES(10,1,2,1768003200000000,60,'Careers','scheduled',1767571200000000,9000,'EUR',0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "sessions" VALUES(11,5,7,1767575610000000,60,'Careers','cancelled',1767575010000000,7000,'JPY',2,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1767575010000000,NULL);
CREATE TABLE throttles (
	"key" TEXT NOT NULL, 
	hits INTEGER NOT NULL, 
	expires_at BIGINT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "throttles" VALUES('72d6acc9ddd01fcc39d07e564a44aab64f1ea3613a19e48974382efab21d859c',1,1767572100000000);
INSERT INTO "throttles" VALUES('47efb1f322c3b769c07325819bbbac83a492b5656d4a7f5ec4bc3131e8f4a47d',1,1767572100000000);
INSERT INTO "throttles" VALUES('7f978adf5d8fb8b6d9c5be58a1de626c47a59c2a78976e29c6cbae22237b067f',2,1767572100000000);
CREATE TABLE tokens (
	id INTEGER NOT NULL, 
	hash TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	user_id INTEGER, 
	email TEXT, 
	expires_at BIGINT NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (hash), 
	FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "tokens" VALUES(1,'87f7244be75af8493adabee8c10c9fa41bcb95322493f4a197ee5dc86937b9e0','sign_in',1,NULL,1770163200000000);
CREATE TABLE unreported (
	report_key TEXT NOT NULL, 
	session_id INTEGER NOT NULL, 
	PRIMARY KEY (report_key, session_id), 
	FOREIGN KEY(session_id) REFERENCES sessions (id)
);
INSERT INTO "unreported" VALUES('weekly-4',1);
INSERT INTO "unreported" VALUES('weekly-5',2);
INSERT INTO "unreported" VALUES('weekly-6',3);
INSERT INTO "unreported" VALUES('weekly-1',4);
CREATE TABLE unreported_corrections (
	report_key TEXT NOT NULL, 
	entry_id INTEGER NOT NULL, 
	PRIMARY KEY (report_key, entry_id), 
	FOREIGN KEY(entry_id) REFERENCES entries (id)
);
INSERT INTO "unreported_corrections" VALUES('weekly-1',6);
INSERT INTO "unreported_corrections" VALUES('report-1',6);
CREATE TABLE users (
	id INTEGER NOT NULL, 
	email TEXT NOT NULL, 
	name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	timezone TEXT NOT NULL, 
	hourly_rate BIGINT NOT NULL, 
	currency TEXT NOT NULL, 
	meeting_url TEXT, 
	active BOOLEAN DEFAULT 1 NOT NULL, 
	weekly_report BOOLEAN DEFAULT 1 NOT NULL, 
	reported_until BIGINT, 
	email_verified_at BIGINT, 
	created_at BIGINT NOT NULL, password_hash TEXT, monday_mail BOOLEAN DEFAULT 1 NOT NULL, reminders TEXT DEFAULT 'hour' NOT NULL, erased_at BIGINT, 
	PRIMARY KEY (id), 
	UNIQUE (email)
);
INSERT INTO "users" VALUES(1,'ada@example.com','Ada','mentor','UTC',9000,'EUR','https://meet.example.com/ada',1,1,1767333660000000,1767571200000000,1767571200000000,'$argon2id$v=19$m=65536,t=3,p=4$t3J5CkTGUGZzPwGmSgorVA$a8Fuy2om7o/gZ9jCV0KwIXzx5rPciWLgjc3SPP3nx04',1,'hour',NULL);
INSERT INTO "users" VALUES(2,'ben@example.com','Bén','mentee','Asia/Tokyo',0,'USD',NULL,1,1,NULL,NULL,1767571200000000,NULL,1,'hour',NULL);
INSERT INTO "users" VALUES(3,'mentee3@example.com','Mentee 3','mentee','UTC',0,'USD',NULL,0,1,NULL,NULL,1767571200000000,NULL,1,'hour',NULL);
INSERT INTO "users" VALUES(4,'mentor4@example.com','Mentor 4','mentor','UTC',15000,'HUF',NULL,1,1,1767333660000000,NULL,1767571200000000,NULL,1,'hour',NULL);
INSERT INTO "users" VALUES(5,'mentor6@example.com','Mentor 6','mentor','UTC',7000,'JPY',NULL,1,1,1767333660000000,NULL,1767571200000000,NULL,1,'hour',NULL);
INSERT INTO "users" VALUES(6,'mentor8@example.com','Mentor 8','mentor','UTC',25500,'KWD',NULL,1,1,1767333660000000,NULL,1767571200000000,NULL,1,'hour',NULL);
INSERT INTO "users" VALUES(7,'mentee12@example.com','Mentee 12','mentee','UTC',0,'USD',NULL,1,1,NULL,NULL,1767575010000000,NULL,1,'hour',NULL);
CREATE INDEX mail_messages_expiry ON mail_messages (status, expires_at);
CREATE INDEX mail_messages_status ON mail_messages (status, id, dismissed);
CREATE INDEX mail_messages_topic ON mail_messages (topic, status);
CREATE INDEX mail_messages_turn ON mail_messages (status, priority, id, retry_at);
CREATE INDEX mail_messages_recipient ON mail_messages (recipient, id);
CREATE INDEX mail_messages_with_body ON mail_messages (queued_at) WHERE body IS NOT NULL;
CREATE INDEX users_by_role ON users (role, id);
CREATE INDEX sessions_by_mentor ON sessions (mentor_id, starts_at);
CREATE INDEX sessions_by_status ON sessions (status, id);
CREATE INDEX sessions_by_mentee ON sessions (mentee_id, starts_at);
CREATE INDEX requests_by_mentor ON requests (mentor_id);
CREATE INDEX requests_by_status ON requests (status, id);
CREATE INDEX requests_by_mentee ON requests (mentee_id);
CREATE INDEX ix_report_schedules_user_id ON report_schedules (user_id);
CREATE INDEX ix_tokens_user_id ON tokens (user_id);
CREATE INDEX ix_tokens_expires_at ON tokens (expires_at);
CREATE INDEX ix_throttles_expires_at ON throttles (expires_at);
CREATE INDEX mail_messages_forward ON mail_messages (forward_to, id) WHERE forward_to IS NOT NULL;
CREATE INDEX mail_moves_present ON mail_moves (present);
CREATE INDEX sessions_by_import ON sessions (mentor_id, imported_start) WHERE imported_start IS NOT NULL;
CREATE INDEX entries_by_mentor ON entries (month, mentor_id, currency, kind, minutes, amount);
CREATE INDEX entries_by_mentee ON entries (month, mentee_id, currency, kind, minutes, amount);
CREATE INDEX entries_by_currency ON entries (month, currency, kind, minutes, amount);
CREATE INDEX entries_by_session ON entries (session_id, id);
CREATE INDEX entries_by_month ON entries (month, id);
CREATE INDEX ix_reports_user_id ON reports (user_id);
CREATE INDEX ix_reported_session_id ON reported (session_id);
CREATE INDEX ix_reported_report_id ON reported (report_id);
CREATE TRIGGER enter_bill AFTER UPDATE OF billed_minutes, billed_amount ON sessions FOR EACH ROW
        WHEN (
            coalesce(OLD.billed_amount, -1) <> coalesce(NEW.billed_amount, -1)
            OR OLD.billed_minutes <> NEW.billed_minutes
        )
     BEGIN 
INSERT INTO entries (
    session_id, kind, made_at, month, minutes, amount, currency, starts_at, topic,
    mentor_id, mentor, mentor_email, mentee_id, mentee, mentee_email
)
SELECT
    s.id, CASE WHEN OLD.billed_amount IS NULL THEN 'bill' WHEN NEW.billed_amount IS NULL THEN 'reversal' ELSE 'correction' END, CASE WHEN OLD.billed_amount IS NULL THEN NEW.billed_at ELSE coalesce(NEW.corrected_at, OLD.billed_at) END, 
CASE WHEN strftime('%Y-%m', (CASE WHEN OLD.billed_amount IS NULL THEN NEW.billed_at ELSE coalesce(NEW.corrected_at, OLD.billed_at) END) / 1000000, 'unixepoch') IN (SELECT month FROM closed_months) THEN (
    SELECT min(next_month) FROM closed_months
    WHERE month >= strftime('%Y-%m', (CASE WHEN OLD.billed_amount IS NULL THEN NEW.billed_at ELSE coalesce(NEW.corrected_at, OLD.billed_at) END) / 1000000, 'unixepoch') AND next_month NOT IN (SELECT month FROM closed_months)
) ELSE strftime('%Y-%m', (CASE WHEN OLD.billed_amount IS NULL THEN NEW.billed_at ELSE coalesce(NEW.corrected_at, OLD.billed_at) END) / 1000000, 'unixepoch') END
, coalesce(NEW.billed_minutes, 0) - coalesce(OLD.billed_minutes, 0), coalesce(NEW.billed_amount, 0) - coalesce(OLD.billed_amount, 0), s.currency, s.starts_at, s.topic,
    s.mentor_id, mentor.name, mentor.email, s.mentee_id, mentee.name, mentee.email
FROM sessions AS s
JOIN users AS mentor ON mentor.id = s.mentor_id
JOIN users AS mentee ON mentee.id = s.mentee_id
WHERE s.id = NEW.id
; END;
CREATE INDEX ix_forms_expires_at ON forms (expires_at);
CREATE INDEX operations_by_via ON operations (via, id);
CREATE INDEX operations_by_subject ON operations (subject, id);
CREATE INDEX sessions_by_start ON sessions (starts_at, id, status);
CREATE INDEX requests_by_start ON requests (starts_at, id, status);
CREATE INDEX scheduler_schedules_due ON scheduler_schedules (pooled, next_tick) WHERE unreadable IS NULL;
CREATE INDEX scheduler_schedules_computed ON scheduler_schedules (computed_at) WHERE unreadable IS NULL;
CREATE INDEX scheduler_schedules_unreadable ON scheduler_schedules ("key") WHERE unreadable IS NOT NULL;
CREATE UNIQUE INDEX scheduler_runs_once ON scheduler_runs (schedule, tick, attempt);
CREATE INDEX scheduler_runs_job ON scheduler_runs (job, id);
CREATE UNIQUE INDEX scheduler_runs_flag ON scheduler_runs (schedule) WHERE flag IS NOT NULL;
CREATE INDEX scheduler_runs_success ON scheduler_runs (job, started_at) WHERE status = 'succeeded' AND NOT pooled;
CREATE INDEX scheduler_runs_queue ON scheduler_runs (announced, pooled, start_at, id) WHERE status = 'queued';
CREATE INDEX scheduler_runs_notable ON scheduler_runs (status, id, job) WHERE status <> 'queued' AND status <> 'running' AND status <> 'succeeded';
CREATE UNIQUE INDEX scheduler_processes_duty ON scheduler_processes (on_duty) WHERE on_duty IS NOT NULL;
CREATE INDEX scheduler_alerts_ended ON scheduler_alerts (ended_at);
CREATE INDEX scheduler_schedules_upcoming ON scheduler_schedules (pooled, upcoming) WHERE unreadable IS NULL AND upcoming IS NOT NULL AND next_tick = 253370764800000000;
CREATE INDEX scheduler_schedules_six_fields ON scheduler_schedules (key) WHERE since_run IS NULL AND cron LIKE '_% _% _% _% _% *';
CREATE INDEX scheduler_runs_ready ON scheduler_runs (job, pooled, announced, coalesce(start_at, ready_at), id) WHERE status = 'queued' AND (flag IS NOT NULL OR origin = 'enqueued');
CREATE INDEX scheduler_runs_line ON scheduler_runs (origin, schedule, tick) WHERE status = 'queued' AND flag IS NULL AND origin <> 'enqueued';
CREATE INDEX scheduler_runs_key ON scheduler_runs (key, id) WHERE key IS NOT NULL;
CREATE UNIQUE INDEX scheduler_runs_key_waits ON scheduler_runs (key) WHERE status = 'queued' AND key IS NOT NULL;
CREATE UNIQUE INDEX scheduler_runs_lock ON scheduler_runs (lock_name) WHERE lock_name IS NOT NULL;
CREATE INDEX scheduler_runs_cancelling ON scheduler_runs (process) WHERE status = 'running' AND cancel_at IS NOT NULL;
CREATE INDEX scheduler_runs_ended ON scheduler_runs (job, origin, id) WHERE duration_ms IS NOT NULL;
CREATE INDEX scheduler_runs_unresolved ON scheduler_runs (job, id) WHERE unresolved IS NOT NULL;
CREATE INDEX scheduler_exits_ended ON scheduler_exits (ended_at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('scheduler_runs',129);
INSERT INTO "sqlite_sequence" VALUES('scheduler_outages',3);
INSERT INTO "sqlite_sequence" VALUES('report_schedules',2);
COMMIT;
